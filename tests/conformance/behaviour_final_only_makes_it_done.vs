// A behaviour's final state makes it `done` and nothing else: it and its machine go on updating.
behaviour Fuse {
    on update { print("{time.frame}: fuse {done}") }
    state Burning { -> Burnt after 0.5 }
    final state Burnt {}
}

machine Bomb {
    use Fuse() as fuse
    on update { print("{time.frame}: bomb {fuse.done}") }
}

fn main() {
    let bomb = spawn Bomb()
    tick(0.5, 2)
    print(bomb.finished)
}
