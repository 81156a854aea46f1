// A `destroy` by a machine between frames acts when control returns to `main`.
machine Spark {
    on enter {
        destroy(self)
        print("alive in its handler: {self.alive}")
    }
    on exit { print("fades") }
}

machine Bubble {
    fn pop() {
        destroy(self)
        print("pops")
    }
    on exit { print("gone") }
}

fn main() {
    let spark = spawn Spark()
    print(spark.alive)
    let bubble = spawn Bubble()
    bubble.pop()
    print(bubble.alive)
}
