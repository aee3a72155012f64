//! Draws an effect with a renderer of one's own: here, a few lines that fill triangles. Writes `own_renderer.ppm`.

use glimt::effect::{Blend, SpritePicture};
use glimt::glam::{Vec2, Vec3, Vec4};
use glimt::{Pose, Quads, Vertex, Viewer, World};

const SIDE: usize = 256;

/// Looks along -z without perspective, at the two metres above the origin.
fn project(vertex: &Vertex) -> Vec2 {
    Vec2::new(vertex.position[0] + 1.0, 2.0 - vertex.position[1]) * SIDE as f32 / 2.0
}

fn fill(light: &mut [Vec3], corners: [&Vertex; 3], picture: &SpritePicture, blend: Blend) {
    let [a, b, c] = corners.map(project);
    let [low, high] =
        [a.min(b).min(c), a.max(b).max(c).ceil()].map(|corner| corner.min(Vec2::splat(SIDE as f32)).as_usizevec2());
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let point = Vec2::new(x as f32, y as f32) + 0.5;
        let weights = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from)))
            / (b - a).perp_dot(c - a);
        if weights.min_element() > 0.0 {
            let uv: Vec2 = (0..3).map(|corner| Vec2::from(corners[corner].uv) * weights[corner]).sum();
            let texel = (uv * picture.side as f32).as_uvec2().map(|part| part.min(picture.side - 1));
            let color =
                Vec4::from(picture.pixels[(texel.y * picture.side + texel.x) as usize]) * Vec4::from(corners[0].color);
            light[y * SIDE + x] =
                color.truncate() + light[y * SIDE + x] * if blend == Blend::Add { 1.0 } else { 1.0 - color.w };
        }
    }
}

fn draw() -> Result<Vec<Vec3>, glimt::Error> {
    let (mut world, mut quads, mut light) = (World::default(), Quads::default(), vec![Vec3::ZERO; SIDE * SIDE]);
    let fire = world.add_effect(&glimt::parse(glimt::examples::ALL[1].1.as_bytes(), &Default::default())?.effect)?;
    world.spawn(fire, Pose::IDENTITY)?;
    (0..180).for_each(|_| world.step());

    world.quads(&Viewer::new([0.0, 1.0, 10.0], [0.0, 0.0, -1.0]), &mut quads);
    let groups = &world.effect(fire).expect("it was added").groups;
    let pictures: Vec<_> = groups.iter().map(|group| group.renderer.builtin().paint()).collect();
    for batch in &quads.batches {
        for quad in &quads.vertices.as_chunks::<4>().0[batch.quads.clone()] {
            for triangle in Quads::INDICES.as_chunks::<3>().0 {
                fill(
                    &mut light,
                    triangle.map(|index| &quad[index as usize]),
                    &pictures[batch.group],
                    groups[batch.group].renderer.blend,
                );
            }
        }
    }
    Ok(light)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let levels = draw()?
        .into_iter()
        .flat_map(|light| (light / (light + 1.0)).to_array().map(|level| (level.powf(1.0 / 2.2) * 255.0) as u8));
    Ok(std::fs::write("own_renderer.ppm", Vec::from_iter(format!("P6 {SIDE} {SIDE} 255\n").bytes().chain(levels)))?)
}

#[test]
fn the_fire_is_bright_and_orange_and_the_corner_dark() {
    let light = draw().unwrap();
    let flame = light[(SIDE - 30) * SIDE + SIDE / 2];
    assert!(flame.x > 0.5 && flame.x > 2.0 * flame.z && light[0] == Vec3::ZERO, "{flame}");
}
