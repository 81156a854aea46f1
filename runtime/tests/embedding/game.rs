//! A game's marked types and functions, with one of each kind.

use std::cell::Cell;
use std::collections::BTreeMap;

use versa_runtime::glam::{DVec3, Vec2};
use versa_runtime::{
    Behaviour, Component, Context, Fault, Finisher, Handle, Level, Listeners, Pending, Reflect, Shared, State, Task,
    Waiting, Weak, function, interface, methods,
};

#[derive(Default)]
pub struct Game {
    pub score: i64,
    pub questions: Vec<Finisher<String>>,
}

/// How hard an item is to find.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub enum Rarity {
    #[default]
    Common,
    Rare,
}

/// Something to carry.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Item {
    /// What the player sees.
    pub name: String,
    #[versa(default = 1.5, range = 0.0..=50.0, label = "Weight (kg)", category = "Physics")]
    pub weight: f32,
    #[versa(default)]
    pub rarity: Rarity,
    #[versa(read_only, default = 7)]
    pub id: u8,
    #[versa(skip)]
    pub secret: String,
}

#[methods]
impl Item {
    pub fn forged(name: &str) -> Item {
        Item { name: name.into(), secret: "forged".into(), ..Item::default() }
    }

    pub fn origin(&self) -> &str {
        &self.secret
    }

    pub fn rename(&mut self, #[versa(default = "junk")] name: &str) {
        self.name = name.into();
    }
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Weapon {
    #[versa(parent)]
    pub item: Item,
    pub damage: i32,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[versa(default)]
pub struct Bag {
    pub items: Vec<Item>,
    pub counts: BTreeMap<String, i64>,
    pub equipped: Option<Weapon>,
    pub place: Vec2,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[versa(marked)]
pub struct Save {
    #[versa(show)]
    pub level: i64,
    pub cache: Vec<u8>,
}

#[function]
fn heaviest(bag: &Bag) -> Option<Item> {
    bag.items.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).cloned()
}

#[function]
fn describe(item: Item) -> String {
    format!("{item:?}")
}

#[function(results(each, left))]
fn share(coins: u32, heads: u32) -> Result<(u32, u32), &'static str> {
    coins.checked_div(heads).map(|each| (each, coins % heads)).ok_or("nobody to share with")
}

#[function]
fn explode(_held: Vec<String>) {
    std::panic::resume_unwind(Box::new("boom"));
}

#[function]
fn add_score(mut game: State<Game>, points: i64) -> i64 {
    game.score += points;
    game.score
}

#[function(conversion = "lossy")]
fn item_of_rarity(rarity: Rarity) -> Item {
    Item { rarity, name: "token".into(), ..Item::default() }
}

#[function(conversion = "fallible")]
fn item_of_id(id: i64) -> Result<Item, String> {
    if id == 1 { Ok(Item::forged("key")) } else { Err(format!("no item {id}")) }
}

#[interface]
pub trait Usable {
    fn activate(&mut self) -> String;
}

thread_local! {
    static PROPS: Cell<i64> = const { Cell::new(0) };
}

#[function(action)]
pub fn living_props() -> i64 {
    PROPS.get()
}

#[derive(Reflect)]
#[versa(object, on_create = Prop::created, on_destroy = Prop::destroyed)]
pub struct Prop {
    pub label: String,
    #[versa(default)]
    pub tags: Vec<String>,
}

#[methods]
impl Prop {
    fn created(&mut self) {
        PROPS.set(PROPS.get() + 1);
    }

    fn destroyed(&mut self) {
        PROPS.set(PROPS.get() - 1);
    }

    pub fn shout(&self) -> String {
        self.label.to_uppercase()
    }

    pub fn copy_label(&mut self, from: &Prop) {
        self.label.clone_from(&from.label);
    }
}

#[derive(Reflect)]
#[versa(object, implements(Usable))]
pub struct Door {
    #[versa(parent)]
    pub prop: Prop,
    #[versa(default)]
    pub open: bool,
    #[versa(default)]
    pub twin: Weak<Door>,
    #[versa(default)]
    pub place: DVec3,
}

impl Usable for Door {
    fn activate(&mut self) -> String {
        self.open = !self.open;
        format!("{} is open: {}", self.prop.label, self.open)
    }
}

#[function]
fn same(door: Shared<Door>) -> Shared<Door> {
    door
}

#[derive(Reflect)]
#[versa(asset)]
pub struct Sound {
    pub seconds: f64,
}

pub fn load_sound(path: &str) -> Result<Sound, &'static str> {
    path.strip_suffix(".ogg").map(|name| Sound { seconds: name.len() as f64 }).ok_or("not a sound")
}

#[function]
fn length_of(sound: &Sound) -> f64 {
    sound.seconds
}

#[derive(Reflect)]
enum Outcome {
    Blocked,
    Through,
}

#[function(node, results(damage))]
fn strike(power: i64, armour: i64) -> (Outcome, i64) {
    if power > armour { (Outcome::Through, power - armour) } else { (Outcome::Blocked, 0) }
}

struct Countdown(i64, i64);

impl Task for Countdown {
    type Output = String;

    fn poll(&mut self, _: Context<'_>) -> Result<Option<String>, Fault> {
        self.0 -= 1;
        match self.0 {
            ..0 => Err(Fault::host("can't count down from nothing")),
            0 => Ok(Some(format!("after {}", self.1))),
            _ => Ok(None),
        }
    }

    fn cancel(&mut self, mut context: Context<'_>) {
        _ = context.log(Level::Print, "", &format!("cancelled with {} left", self.0));
    }
}

#[function]
fn count_down(frames: i64) -> Waiting<Countdown> {
    Waiting(Countdown(frames, frames))
}

#[function]
fn ask(mut game: State<Game>) -> Waiting<Pending<String>> {
    let (wait, finisher) = Waiting::pending();
    game.questions.push(finisher);
    wait
}

#[derive(Reflect, Clone)]
#[versa(message)]
pub struct Hit {
    pub damage: i64,
    pub by: String,
}

#[function]
fn hurt(mut context: Context, target: Handle, damage: i64) -> Result<(), Fault> {
    context.send(target, &Hit { damage, by: "the host".into() })
}

#[derive(Reflect)]
#[versa(behaviour)]
struct Drift {
    speed: f64,
    #[versa(default, read_only)]
    hits: i64,
}

impl Behaviour for Drift {
    fn enter(&mut self, mut context: Context<'_>) -> Result<(), Fault> {
        context.log(Level::Print, "", "drift enters")
    }

    fn update(&mut self, mut context: Context<'_>) -> Result<(), Fault> {
        let entity = context.entity()?;
        let mut transform = context.transform(entity)?;
        transform.position.x += self.speed * context.delta();
        context.set_transform(entity, transform)
    }

    fn exit(&mut self, mut context: Context<'_>) -> Result<(), Fault> {
        context.log(Level::Print, "", "drift exits")
    }

    fn is_done(&self) -> bool {
        self.hits >= 2
    }

    fn listen(listeners: &mut Listeners<Self>) {
        listeners.on(|drift, _, _: Hit| {
            drift.hits += 1;
            Ok(())
        });
    }
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[versa(component)]
pub struct Health {
    pub points: i64,
    #[versa(default = 100, read_only)]
    pub most: i64,
}

#[methods]
impl Health {
    pub fn heal(&mut self, points: i64) {
        self.points = self.most.min(self.points + points);
    }
}

#[function]
fn holder(health: Component<Health>) -> Handle {
    health.0
}
