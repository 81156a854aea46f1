// A farmer picks the ripe crops, until the rain sends her home.

machine Farmer {
    var basket = 0

    state Working {
        use Stamina(seconds: 6) as stamina

        on enter {
            for crop in Crop.all() {
                walk_to(crop.position as Tile)
                node "pick"(crop: crop) -> (amount: picked) {
                    Picked => {
                        basket += picked
                        print("She picks {picked} {crop.plant}.")
                    }
                    Unripe => { print("The {crop.plant} aren't ripe.") }
                }
            }
        }

        -> Home when stamina.done
        -> Home on Rain
    }

    final state Home {
        on enter { print("She stops at {self.position as Tile}, with {basket} in her basket.") }
    }
}

fn sow(plant: string, at: Tile, ripe: bool) {
    spawn Crop(plant, fruit: if ripe { 3 } else { 0 }) on spawn Entity(position: at)
}
