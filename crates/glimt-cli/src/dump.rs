//! The particle dump, as CSV.

use std::io::{Result, Write};

use glimt::{InstanceId, ParticleState, World};

pub const HEADER: &[u8] = b"step,group,id,x,y,z,vx,vy,vz,r,g,b,a,scale,mass,angle,frame,spin,age\n";

/// Writes a row for each particle, by group, then instance, then id.
pub fn write_rows(
    file: &mut dyn Write,
    step: u64,
    world: &World,
    instances: &[InstanceId],
    groups: usize,
) -> Result<()> {
    let (mut line, mut number) = (Vec::new(), ryu::Buffer::new());
    for (group, &instance) in (0..groups).flat_map(|group| instances.iter().map(move |instance| (group, instance))) {
        let mut particles: Vec<_> = world.particles(instance, group).collect();
        particles.sort_unstable_by_key(|particle| particle.id);
        for ParticleState { id, position, velocity, color, scale, mass, angle, frame, spin, age } in particles {
            line.clear();
            write!(line, "{step},{group},{id}")?;
            let motion = position.as_vec3().to_array().into_iter().chain(velocity.to_array());
            for value in motion.chain(color).chain([scale, mass, angle, frame, spin, age]) {
                line.push(b',');
                line.extend(number.format(value).as_bytes());
            }
            line.push(b'\n');
            file.write_all(&line)?;
        }
    }
    Ok(())
}
