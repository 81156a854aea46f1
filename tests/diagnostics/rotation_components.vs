// In other engines `rotation.y` is an angle. Here, setting it would leave no rotation at all.
machine Fan {
    on update {
        self.rotation.y += time.delta // expect: warning rotation-component
        self.parent?.rotation.x = 1 // expect: warning rotation-component
        self.rotation = quat.from_rotation_y(self.rotation.y)
        self.position.y += 1
        var own = self.rotation
        own.w = -own.w
    }
}
