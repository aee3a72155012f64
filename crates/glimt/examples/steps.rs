//! Prints the milliseconds that a step of an effect takes on one thread. `./dev bindings` holds other languages to it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = glimt::World::new(glimt::Settings { threads: Box::new(glimt::SingleThread), ..Default::default() });
    let effect = world.add_effect(&glimt::load(std::env::args().nth(1).ok_or("name an effect's file")?)?.effect)?;
    world.spawn(effect, glimt::Pose::IDENTITY)?;
    (0..600).for_each(|_| world.step());
    let start = std::time::Instant::now();
    (0..1000).for_each(|_| world.step());
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
