//! After a warm-up, stepping and making draw data allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use glimt_sim::effect::{Effect, Mesh};
use glimt_sim::{DrawData, ParticleIndex, Pose, Registry, Settings, Threads, World};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: the system's allocator does all the work. Growing and zeroing go through `alloc` by default.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Takes the path that several threads do, but on the counted thread. Another worker leads each time.
struct InTurn(std::sync::atomic::AtomicUsize);

impl Threads for InTurn {
    fn count(&self) -> usize {
        4
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        let first = self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        (0..jobs).for_each(|index| job((first + index) % jobs));
    }
}

#[test]
fn nothing_is_allocated_while_instances_start_move_change_and_finish() {
    let examples = [
        include_str!("../../../examples/fire.jsonc"),
        include_str!("../../../examples/fireworks.jsonc"),
        include_str!("../../../examples/fountain.jsonc"),
        include_str!("../../../examples/rain.jsonc"),
    ];
    let mut world = World::new(Settings { threads: Box::new(InTurn(0.into())), ..Settings::default() });
    let effects = examples.map(|text| {
        let effect = world.add_effect(&Effect::from_jsonc(text, &Registry::default()).unwrap()).unwrap();
        (
            effect,
            world.tunable(effect, "groups/0/radius").unwrap(),
            world.emitter(effect, "groups/0/emitters/0").unwrap(),
        )
    });
    let (mut data, mut running) = (DrawData::default(), VecDeque::with_capacity(64));
    let mut frame = |number: u32| {
        if number < 12 || number.is_multiple_of(11) {
            if running.len() == 12 {
                world.remove(running.pop_front().unwrap());
            }
            let (effect, radius, emitter) = effects[(if number < 12 { number } else { number / 11 + 2 }) as usize % 4];
            let instance = world.spawn(effect, Pose::IDENTITY).unwrap();
            world.set(instance, radius, &[0.1]).unwrap();
            world.burst(instance, emitter, 5, DVec3::Y).unwrap();
            world.stop(*running.front().unwrap_or(&instance));
            running.push_back(instance);
        }
        world.set_pose(running[running.len() / 2], Pose::at([f64::from(number) * 0.01, 0.0, 0.0]));
        world.advance(1.0 / 50.0);
        world.draw_data(DVec3::Z, Vec3::NEG_Z, &mut data);
        data.groups().iter().map(|sprites| sprites.len()).sum::<usize>()
    };

    // Only until there are as many instances as there will ever be. Their particles are still few.
    (0..12).for_each(|number| _ = frame(number));
    let before = ALLOCATIONS.get();
    let most_sprites = (12..600).map(&mut frame).max().unwrap();
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert!(before > 0 && most_sprites > 50_000, "{most_sprites}");
}

#[test]
fn nothing_is_allocated_once_particles_that_meet_are_steady() {
    let examples = [
        (include_str!("../../../examples/ball_pit.jsonc"), 330),
        (include_str!("../../../examples/murmuration.jsonc"), 60),
        (include_str!("../../../examples/galaxies.jsonc"), 60),
        (include_str!("../../../examples/foundry.jsonc"), 10),
        (include_str!("../../../examples/circles.jsonc"), 10),
        (include_str!("../../../examples/comets.jsonc"), 10),
    ];
    let (mut data, mut index, mut found) = (DrawData::default(), ParticleIndex::default(), Vec::with_capacity(64));
    for (text, warm_up) in examples {
        let mut effect = Effect::from_jsonc(text, &Registry::default()).unwrap();
        effect
            .assets
            .insert_mesh("knot.obj", Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]], &[0, 1, 2]).unwrap());
        let mut world = World::new(Settings { threads: Box::new(InTurn(0.into())), ..Settings::default() });
        let id = world.add_effect(&effect).unwrap();
        let instance = world.spawn(id, Pose::IDENTITY).unwrap();
        let mut frame = |_| {
            world.step();
            world.draw_data(DVec3::Z, Vec3::NEG_Z, &mut data);
            if effect.groups[0].immortal {
                world.index(instance, 0, &mut index);
                index.nearest(DVec3::ZERO, 8, &mut found);
            }
        };
        (0..warm_up).for_each(&mut frame);
        let before = ALLOCATIONS.get();
        (0..150).for_each(&mut frame);
        assert_eq!(ALLOCATIONS.get() - before, 0, "{}", effect.name);
    }
}

#[test]
fn nothing_is_allocated_to_drive_values_or_to_roll_back() {
    let effect = Effect::from_jsonc(include_str!("../../../examples/portal.jsonc"), &Registry::default()).unwrap();
    let mut world = World::new(Settings { threads: Box::new(InTurn(0.into())), ..Settings::default() });
    let id = world.add_effect(&effect).unwrap();
    let (instance, power) = (world.spawn(id, Pose::IDENTITY).unwrap(), world.parameter(id, "power").unwrap());
    let mut snapshot = glimt_sim::Snapshot::default();
    let mut frame = |number: u16| {
        world.set(instance, power, &[1.0 - f32::from(number) / 1000.0]).unwrap();
        world.snapshot(&mut snapshot);
        world.step();
        world.restore(&snapshot).unwrap();
        world.step();
    };
    (0..200).for_each(&mut frame);
    let before = ALLOCATIONS.get();
    (200..400).for_each(&mut frame);
    assert_eq!(ALLOCATIONS.get() - before, 0);
}
