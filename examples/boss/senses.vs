// Perception for any character: `use Sight("hero") as eyes`, then read `eyes.target`.

/// Watches for entities with a tag: ahead, within range, and not behind a wall.
behaviour Sight(tag: string, range: float = 12.0, degrees: float = 140.0, memory: float = 3.0) {
    /// Who was seen in the last `memory` seconds.
    var target: Entity? = none
    /// Where that was. A character who heads here doesn't cheat.
    var last_seen = vec3.ZERO

    state Watching { -> Seeing when look() }

    state Seeing { -> Remembering when not look() }

    state Remembering {
        -> Seeing when look()
        -> Watching after memory { target = none }
    }

    fn look() -> bool {
        for other in self.nearby(range, tag) {
            if can_see(other) {
                target = other
                last_seen = other.position
                return true
            }
        }
        return false
    }

    fn can_see(other: Entity) -> bool {
        if self.angle_to(other) > radians(degrees / 2) { return false }
        let way = self.direction_to(other)
        return raycast(self.position, way, self.distance_to(other), tag: "wall") == none
    }
}
