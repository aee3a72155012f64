//! The particle dump, as CSV.

use std::io::{Result, Write};

use glimt::{InstanceId, ParticleState, World};

const COLUMNS: &str = "step,group,id,x,y,z,vx,vy,vz,r,g,b,a,scale,mass,angle,frame,spin,age";

/// Gives three more columns.
pub type Acceleration<'a> = &'a dyn Fn(&ParticleState) -> [f32; 3];

pub fn write_header(file: &mut dyn Write, has_acceleration: bool) -> Result<()> {
    writeln!(file, "{COLUMNS}{}", if has_acceleration { ",ax,ay,az" } else { "" })
}

/// Writes a row for each particle of some groups, by id. Each is the number to write, an instance and its own index.
pub fn write_rows(
    file: &mut dyn Write,
    step: u64,
    world: &World,
    groups: impl Iterator<Item = (usize, (InstanceId, usize))>,
    acceleration: Option<Acceleration>,
) -> Result<()> {
    let mut particles = Vec::new();
    let (mut line, mut number) = (Vec::new(), ryu::Buffer::new());
    for (group, (instance, own)) in groups {
        world.particles_by_id(instance, own, &mut particles);
        for particle @ &ParticleState { id, position, velocity, color, scale, mass, angle, frame, spin, age } in
            &particles
        {
            line.clear();
            write!(line, "{step},{group},{id}")?;
            let motion = position.as_vec3().to_array().into_iter().chain(velocity.to_array());
            let more = acceleration.into_iter().flat_map(|acceleration| acceleration(particle));
            for value in motion.chain(color).chain([scale, mass, angle, frame, spin, age]).chain(more) {
                line.push(b',');
                line.extend(number.format(value).as_bytes());
            }
            line.push(b'\n');
            file.write_all(&line)?;
        }
    }
    Ok(())
}
