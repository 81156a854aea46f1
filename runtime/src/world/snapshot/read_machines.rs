//! Reads machines: their states, messages and waiting handlers.

use smallvec::SmallVec;
use versa_lang::script::History;

use super::Purpose;
use super::matching::{MachineMatch, StateMatch};
use super::mending::{Mend, Need};
use super::outline::{SavedPause, SavedState};
use super::read_world::{Reading, moment, span};
use super::records::{MachineRecord, Until, WaitRecord, WorldRecord};
use super::stream::{Source, damaged};
use crate::compile::chart::{ROOT, StateIndex};
use crate::compile::ir::RoutineId;
use crate::reflect::{Float, Scratch};
use crate::value::{Slot, heap};
use crate::world::instance::{FAILED, FINISHED, WARNED};
use crate::world::queue::Queue;
use crate::world::waits::Waiter;
use crate::world::{Instance, Timeline, Wake};
use crate::{Error, Fault};

/// A machine being read. One whose type is gone has no instance, and its values are passed over.
#[derive(Clone, Copy)]
struct Target<'m> {
    states: &'m [SavedState],
    own: Option<(Instance, &'m MachineMatch)>,
}

impl Target<'_> {
    /// A saved state's index in the program, if it has one.
    fn state(&self, from: &mut Source) -> Result<(usize, Option<StateIndex>), Fault> {
        let saved = from.choice(self.states)?.0;
        Ok((saved, self.own.and_then(|(_, own)| Some(own.states[saved].as_ref()?.index))))
    }
}

impl<'s> Reading<'_, 's> {
    pub fn machines(&mut self, from: &mut Source<'s>) -> Result<(), Error> {
        let (count, matching) = (from.count()?, self.matching.clone());
        heap::grow(&mut self.engine.schedule, count)?;
        for _ in 0..count {
            let (kind, saved) = from.choice(&self.outline.machines)?;
            let record: MachineRecord = from.take()?;
            let own = match &matching.machines[kind] {
                Some(own) => Some((self.instance(&record, self.catalogue.machines[own.kind].0)?, own)),
                None => {
                    self.changes.note(&format!("the machine `{}` is gone; its entity stays", saved.name));
                    None
                }
            };
            self.machine(from, Target { states: &saved.holds, own })?;
        }
        Ok(())
    }

    fn instance(&mut self, record: &MachineRecord, chart: u32) -> Result<Instance, Fault> {
        let entity = self.living(record.entity)?;
        if entity.machine(chart).is_some() {
            return Err(damaged("an entity has two machines of one type"));
        }
        let seed = if self.purpose == Purpose::Clone { self.engine.next_seed() } else { 0 };
        heap::grow(&mut self.engine.schedule, 1)?;
        let mut machine =
            self.engine.pools[chart as usize].take(&self.program.compiled.charts[chart as usize], entity, seed)?;
        self.engine.enlist(machine);
        if self.purpose != Purpose::Clone {
            machine.random = record.random.clone();
        }
        (machine.rate, machine.offset) = (span(record.rate)?, moment(record.offset)?);
        machine.time_scale = machine.rate;
        record.next_rate.map(|rate| self.engine.set_time_scale(machine, span(rate)?)).transpose()?;
        machine.status |= if record.failed { FAILED } else { 0 } | if record.warned { WARNED } else { 0 };
        self.engine.set_clocks(machine);
        Ok(machine)
    }

    fn machine(&mut self, from: &mut Source<'s>, target: Target) -> Result<(), Error> {
        // The states that should be active and aren't yet.
        let mut missing = 1;
        for _ in 0..from.count()? {
            self.state(from, target, &mut missing)?;
        }
        for _ in 0..from.count()? {
            if let (Some((machine, _)), Some(child)) = (target.own, target.state(from)?.1) {
                let chart = machine.chart();
                let slot = chart[chart[child].parent].last_child.filter(|_| chart[child].mount.is_none());
                slot.filter(|&slot| machine.get(slot) == 0).inspect(|&slot| machine.set(slot, child.into()));
            }
        }
        for _ in 0..from.count()? {
            let (message, count) = (self.matching.messages[from.choice(&self.outline.messages)?.0], from.take()?);
            let slot = message.and_then(|message| self.program.compiled.counts[message]);
            slot.zip(target.own).inspect(|(slot, (machine, _))| machine.set(*slot, count));
        }
        let (mut inbox, mut own_messages) = (Queue::default(), Queue::default());
        let outcome = self.messages(from, &mut inbox).and_then(|()| self.messages(from, &mut own_messages));
        match target.own {
            Some((mut machine, _)) if own_messages.is_empty() => machine.inbox = inbox,
            Some((mut machine, _)) => (machine.inbox, machine.pending().own_messages) = (inbox, own_messages),
            None => [inbox, own_messages].iter_mut().for_each(|queue| queue.clear(&mut self.engine.letters)),
        }
        outcome?;
        for _ in 0..from.count()? {
            self.request(from, target)?;
        }
        for _ in 0..from.count()? {
            self.waiter(from, target)?;
        }
        let Some((mut machine, _)) = target.own else { return Ok(()) };
        let chart = machine.chart();
        if chart.ancestry(machine.tip(chart[ROOT].region)).any(|it| chart[it].is_final && chart[it].parent == ROOT) {
            machine.status |= FINISHED;
        }
        if machine.pending_if_any().is_some() {
            machine.update_agenda();
        }
        if missing != 0 {
            self.mends.push(Mend::new(machine, ROOT, Need::States));
        }
        if machine.is_running() {
            self.engine.wake_up(machine)
        } else {
            self.engine.stop(machine)
        }
        Ok(())
    }

    fn state(&mut self, from: &mut Source<'s>, target: Target, missing: &mut usize) -> Result<(), Error> {
        let (index, saved) = from.choice(target.states)?;
        let entered = moment(from.take()?)?;
        let own = target.own.and_then(|(machine, own)| Some((machine, own.kind, own.states[index].as_ref()?)));
        let Some((machine, kind, own)) = own.filter(|(machine, _, own)| machine.can_resume(own.index)) else {
            if target.own.is_some() {
                self.changes.note(&format!("the state `{}` is gone, or no longer fits where it was", saved.path));
            }
            saved.variables.iter().try_for_each(|variable| self.skip(from, variable.1.ty))?;
            let numbers: u32 = saved.timers.iter().map(|timer| timer.kind.size()).sum();
            return Ok((0..numbers).try_for_each(|_| from.take::<f64>().map(drop))?);
        };
        let state = &machine.chart()[own.index];
        *missing +=
            state.mounts.len() + if state.is_parallel { state.children.len() } else { state.children.len().min(1) };
        *missing -= 1;
        machine.resume_state(own.index, entered);
        self.state_variables(from, machine, kind, saved, own)?;
        self.timers(from, machine, kind, saved, own)
    }

    fn state_variables(
        &mut self,
        from: &mut Source<'s>,
        machine: Instance,
        kind: usize,
        saved: &SavedState,
        own: &StateMatch,
    ) -> Result<(), Error> {
        let places = &self.catalogue.machines[kind].1[(own.index - ROOT) as usize];
        for ((name, variable), index) in saved.variables.iter().zip(&own.variables) {
            let Some(index) = *index else {
                if variable.constant.is_none() {
                    self.changes.note(&format!("`{}.{name}` is gone", saved.path));
                }
                self.skip(from, variable.ty)?;
                continue;
            };
            let (_, offset, shape) = places.variables[index];
            let place = machine.slots().wrapping_add(offset as usize);
            // A field's default may run meanwhile, and must not reach a half-read list through the machine's handle.
            // SAFETY: the variable is there, and is zeros.
            let is_kept = unsafe {
                match shape.is_counted() {
                    true => self.owned(from, variable.ty, shape)?.map(|value| value.replace(place)).is_some(),
                    false => self.value(from, variable.ty, shape, place)?,
                }
            };
            if !is_kept {
                self.note_reset(&format!("{}.{name}", saved.path), variable.ty, shape);
                self.mends.push(Mend::new(machine, own.index, Need::Variable(index)));
            }
        }
        for &index in &own.new_variables {
            let (name, variable) =
                &self.catalogue.outline.machines[kind].holds[(own.index - ROOT) as usize].variables[index];
            if variable.constant.is_none() {
                self.changes.note(&format!("`{}.{name}` is new", saved.path));
            }
            self.mends.push(Mend::new(machine, own.index, Need::Variable(index)));
        }
        Ok(())
    }

    fn timers(
        &mut self,
        from: &mut Source<'s>,
        machine: Instance,
        kind: usize,
        saved: &SavedState,
        own: &StateMatch,
    ) -> Result<(), Error> {
        let state = (own.index - ROOT) as usize;
        let (places, declared) =
            (&self.catalogue.machines[kind].1[state], &self.catalogue.outline.machines[kind].holds[state]);
        for (timer, index) in saved.timers.iter().zip(&own.timers) {
            let numbers = (0..timer.kind.size()).map(|_| from.take()).collect::<Result<SmallVec<[f64; 4]>, _>>()?;
            let Some(index) = *index else { continue };
            // A period that isn't positive would never let a frame end.
            let is_sound = numbers.iter().all(|it| !it.is_nan()) && (numbers.len() != 3 || numbers[1] > 0.0);
            if declared.timers[index].time == timer.time && is_sound {
                (places.timers[index].slots..).zip(numbers).for_each(|(slot, number)| machine.set_time(slot, number));
            } else {
                let was_over = Some(numbers[0] == f64::INFINITY);
                self.mends.push(Mend::new(machine, own.index, Need::Timer { index, was_over }));
            }
        }
        let new = own.new_timers.iter().map(|&index| Need::Timer { index, was_over: None });
        self.mends.extend(new.map(|need| Mend::new(machine, own.index, need)));
        Ok(())
    }

    /// The queue's owner must release what it holds, on an error too.
    #[inline]
    pub fn messages(&mut self, from: &mut Source<'s>, queue: &mut Queue) -> Result<(), Error> {
        for _ in 0..from.count()? {
            let (index, saved) = from.choice(&self.outline.messages)?;
            let Some(message) = self.matching.messages[index] else {
                self.changes.note(&format!("the message `{}` is gone, and one on its way is dropped", saved.name));
                self.skip(from, saved.holds)?;
                continue;
            };
            if let Some(mut payload) = self.owned(from, saved.holds, self.program.message_shapes[message])? {
                let due = (self.engine.registers().frame as u32).wrapping_add(1);
                queue.push(&mut self.engine.letters, message as u32, due, payload.slots())?;
                payload.forget();
            }
        }
        Ok(())
    }

    fn request(&mut self, from: &mut Source<'s>, target: Target) -> Result<(), Fault> {
        let ((saved, source), (_, goal), history) = (target.state(from)?, target.state(from)?, from.take::<History>()?);
        let Some((machine, _)) = target.own else { return Ok(()) };
        let request = source.zip(goal).filter(|&(source, _)| machine.is_active(source));
        match request.and_then(|(source, goal)| machine.chart().requests.get(&(source, goal, history as u8))) {
            Some(&request) => machine.request(request)?,
            None => self.changes.note(&format!("a `->` that `{}` had asked for is gone", target.states[saved].path)),
        }
        Ok(())
    }

    fn waiter(&mut self, from: &mut Source<'s>, target: Target) -> Result<(), Error> {
        let ((_, state), WaitRecord { until, since_frame }) = (target.state(from)?, from.take()?);
        let own = target.own.map(|own| own.0).zip(state).filter(|(machine, state)| machine.is_active(*state));
        let handlers = own.map_or(&[][..], |(machine, state)| &machine.chart()[state].waiting);
        let Some(((mut machine, state), mut waiter)) = own.zip(self.frames(from, handlers)?) else { return Ok(()) };
        let time = |time: Float| if time.0.is_nan() { 0.0 } else { time.0 };
        waiter.wake = match (waiter.wake, until) {
            (awaited @ Wake::Message(_), _) => awaited,
            (_, Until::Frame | Until::Message) => Wake::Frame,
            (_, Until::Time(seconds)) => Wake::At(Timeline::Scaled, time(seconds)),
            (_, Until::RealTime(seconds)) => Wake::At(Timeline::Real, time(seconds)),
            (_, Until::Span(seconds)) => Wake::Span(time(seconds)),
        };
        (waiter.state, waiter.since_frame) = (state, since_frame);
        let room = heap::grow(&mut machine.pending().waiters, 1);
        machine.pending().waiters.push(waiter);
        Ok(room?)
    }

    pub fn main(&mut self, from: &mut Source<'s>, clock: &WorldRecord) -> Result<(), Error> {
        let starts: Vec<RoutineId> = self.program.compiled.entries.values().copied().collect();
        let is_saved = { *from }.count()? > 0;
        let waiter = self.frames(from, &starts)?;
        self.engine.asked = clock.tick.filter(|_| waiter.is_some());
        self.engine.main.pending().waiters.extend(waiter);
        if clock.tick.is_some() && !is_saved {
            self.changes.note("`main` is cancelled: it runs frames while it holds a `ref`");
        }
        Ok(clock.tick.map(|tick| span(Float(tick.seconds))).transpose().map(drop)?)
    }

    /// A waiter that starts in one of `handlers`, unless any of its graphs has changed.
    fn frames(&mut self, from: &mut Source<'s>, handlers: &[RoutineId]) -> Result<Option<Waiter>, Error> {
        let (pauses, count) = (&self.program.code.pauses, from.count()?);
        let (mut chain, mut values, mut length) =
            (SmallVec::<[usize; 4]>::new(), SmallVec::<[(usize, Scratch); 4]>::new(), 0);
        let (mut outermost, mut is_kept) = (None, count <= self.engine.limits.call_depth as usize);
        for depth in 0..count {
            let saved = from.choice(&self.outline.pauses)?.1;
            outermost.get_or_insert(&saved.body);
            let pause = self.find_pause(saved, chain.last().copied(), handlers).filter(|_| is_kept);
            let pause = pause.filter(|&it| pauses[it].callee.is_some() == (depth + 1 < count));
            let start = if depth == 0 { 0 } else { length + 1 };
            is_kept = self.held(from, saved, pause, |slot, value| values.push((start + slot, value)))?;
            if let Some(pause) = pause {
                chain.push(pause);
                length = start + pauses[pause].frame as usize;
            }
        }
        let Some(&innermost) = chain.last().filter(|_| is_kept) else {
            outermost.inspect(|body| self.changes.note(&format!("`{body}` was waiting, and is cancelled")));
            return Ok(None);
        };
        let mut slots: Vec<Slot> = Vec::new();
        heap::grow(&mut slots, length)?;
        slots.resize(length, 0);
        chain[..count - 1].iter().fold(0, |start, &call| {
            let end = start + pauses[call].frame as usize;
            slots[end] = pauses[call].instruction as Slot;
            end + 1
        });
        // SAFETY: each value's place lies in its frame, and is zeros.
        values.into_iter().for_each(|(slot, value)| unsafe { value.replace(slots.as_mut_ptr().add(slot)) });
        let wake = self.catalogue.pauses[innermost].awaits.map_or(Wake::Frame, |message| Wake::Message(message.0));
        let instruction = pauses[innermost].instruction;
        Ok(Some(Waiter { wake, state: 0, depth: count as u32 - 1, since_frame: 0, instruction, slots }))
    }

    /// The same node of the same graph, in what `caller` calls, or with none in one of `handlers`.
    fn find_pause(&self, saved: &SavedPause, caller: Option<usize>, handlers: &[RoutineId]) -> Option<usize> {
        let (pauses, checked) = (&self.program.code.pauses, &self.program.checked);
        let mut candidates = self.matching.pauses.get(&(saved.graph, saved.node))?.iter().copied();
        let Some(caller) = caller else { return candidates.find(|&it| handlers.contains(&pauses[it].routine)) };
        let callee = pauses[caller].callee?;
        // After a tail call the frame is another function's, which gives the same type and belongs to no machine.
        let may_replace = |&it: &usize| {
            let body = &checked[self.catalogue.pauses[it].body];
            let is_function = matches!(body.role, versa_lang::check::Role::Function(_)) && body.scope.state.is_none();
            is_function && self.program.compiled.results.get(&callee) == Some(&body.result)
        };
        candidates.clone().find(|&it| pauses[it].routine == callee).or_else(|| candidates.find(may_replace))
    }

    /// Reads one frame's values, and tells whether the pause has all that it needs.
    fn held(
        &mut self,
        from: &mut Source<'s>,
        saved: &SavedPause,
        pause: Option<usize>,
        mut keep: impl FnMut(usize, Scratch<'s>),
    ) -> Result<bool, Error> {
        let catalogue = self.catalogue;
        let own = pause.and_then(|it| Some((catalogue.pauses[it].held.as_ref()?, &catalogue.outline.pauses[it].holds)));
        let mut is_found: SmallVec<[bool; 16]> = smallvec::smallvec![false; own.map_or(0, |own| own.0.len())];
        for (position, (name, ty)) in saved.holds.iter().enumerate() {
            let index = own.and_then(|(_, names)| {
                let fits = |&it: &usize| names.get(it).is_some_and(|own| own.0 == *name) && !is_found[it];
                Some(position).filter(fits).or_else(|| (0..names.len()).find(fits))
            });
            match own.zip(index) {
                Some(((places, _), index)) => {
                    let value = self.owned(from, *ty, places[index].1)?;
                    is_found[index] = value.map(|value| keep(places[index].0 as usize, value)).is_some();
                }
                None => self.skip(from, *ty)?,
            }
        }
        // A debugging program also holds the named locals that nothing reads any more, which others don't save.
        let is_unread = |name: &str| {
            self.program.compiled.probes.is_some() && name.contains('@') && saved.holds.iter().all(|it| it.0 != name)
        };
        Ok(own.is_some_and(|(_, names)| is_found.iter().zip(names).all(|(&it, name)| it || is_unread(&name.0))))
    }
}
