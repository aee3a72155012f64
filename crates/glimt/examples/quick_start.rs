//! Loads the effect that is named on the command line, steps it, and prints the digest of its particles.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name an effect's file")?;
    let mut world = glimt::World::default();
    let effect = world.add_effect(&glimt::load(path)?.effect)?;
    let instance = world.spawn(effect, glimt::Pose::IDENTITY)?;
    (0..300).for_each(|_| world.step());
    println!("{} particles, state {:016x}", world.particles(instance, 0).count(), world.state_hash());
    Ok(())
}
