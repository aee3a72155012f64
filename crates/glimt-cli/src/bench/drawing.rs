//! The workloads of drawing. A frame is timed until the device has finished it.

use std::time::Instant;

use anyhow::Result;
use glimt::effect::{Color, Effect, Group, Particles};
use glimt::glam::{DVec2, DVec3};
use glimt::render::{Camera, Drawable, Gpu, Renderer, wgpu};
use glimt::scene::{Look, Outline};
use glimt::vector::{Cap, Layer, Shape, Stroke};
use glimt::{Pose, Scene, SceneSettings, World};
use serde_json::{Value, json};

use super::drawings::{self, LINE_WIDTH, SIZE, SPRITE_WIDTH};
use super::median;
use super::tree::Picks;
use crate::engine::Engine;

const FRAMES: usize = 7;

struct Canvas {
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::TextureView,
}

impl Canvas {
    fn new(engine: &Engine) -> Result<Self> {
        let (gpu, format) = (engine.gpu()?, wgpu::TextureFormat::Rgba8UnormSrgb);
        let texture = gpu.texture(SIZE, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue, format),
            target: texture.create_view(&Default::default()),
            gpu,
        })
    }

    /// The milliseconds from a start until the frame is recorded, and until it is finished.
    fn frame(&mut self, start: Instant, subject: &mut impl Drawable, camera: &Camera) -> Result<[f64; 2]> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &self.target, subject, camera)?;
        let (commands, recorded) = (encoder.finish(), start.elapsed());
        self.gpu.queue.submit([commands]);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.gpu.check()?;
        Ok([recorded, start.elapsed()].map(|time| time.as_secs_f64() * 1e3))
    }

    /// The medians of those, after a first frame that is not counted.
    fn medians<S: Drawable>(
        &mut self,
        subject: &mut S,
        camera: &Camera,
        mut change: impl FnMut(&mut S, usize),
    ) -> Result<[f64; 2]> {
        let frame = |index| {
            let start = Instant::now();
            change(subject, index);
            self.frame(start, subject, camera)
        };
        let frames = (0..=FRAMES).map(frame).collect::<Result<Vec<_>>>()?;
        Ok([0, 1].map(|part| median(frames[1..].iter().map(|frame| frame[part]).collect())))
    }

    fn result(&self, [cpu_ms, ms]: [f64; 2], mut more: Value) -> Value {
        (more["ms"], more["cpu_ms"], more["adapter"]) =
            (ms.into(), cpu_ms.into(), self.gpu.adapter.get_info().name.into());
        more
    }
}

fn whole_picture() -> Camera {
    Camera::plan(DVec2::from(SIZE.map(f64::from)) / 2.0, SIZE[1].into())
}

/// Separate segments, all replaced in every frame.
pub fn lines(count: usize, engine: &Engine) -> Result<Value> {
    let (mut canvas, picks) = (Canvas::new(engine)?, &mut Picks::default());
    let (sets, stroke) = (
        [(); 2].map(|()| drawings::segments(count, picks)),
        Stroke { cap: Cap::Butt, ..Stroke::pixels(LINE_WIDTH, Color::hex(0x40a0_ffff)) },
    );
    let times = canvas.medians(&mut Layer::default(), &whole_picture(), |layer, frame| {
        layer.clear();
        layer.add_segments(&sets[frame % 2], &stroke);
    })?;
    Ok(canvas.result(times, json!({ "bytes_per_segment": canvas.renderer.stats().uploaded as f64 / count as f64 })))
}

/// The mean over a flight.
pub fn map(count: usize, engine: &Engine) -> Result<Value> {
    let settings = engine.settings()?;
    let (mut canvas, [roads, polygons]) = (Canvas::new(engine)?, drawings::map(count));
    let start = Instant::now();
    let mut layer: Layer = polygons.into_iter().map(|points| Shape::polygon(points, Color::hex(0x3060_40ff))).collect();
    layer.extend(
        roads.into_iter().map(|points| Shape::line(points, Stroke::pixels(LINE_WIDTH, Color::hex(0xe0c0_80ff)))),
    );
    layer.build(&*settings.threads);
    let cameras: Vec<_> = drawings::flight().map(|(middle, height)| Camera::plan(middle, height)).collect();
    let ([_, first_ms], first_bytes) =
        (canvas.frame(start, &mut layer, &cameras[0])?, canvas.renderer.stats().uploaded);
    let (mut sums, mut worst, mut uploaded, mut draws) = ([0.0; 2], 0f64, 0, 0);
    for camera in &cameras {
        let [recorded, finished] = canvas.frame(Instant::now(), &mut layer, camera)?;
        (sums, worst) = ([sums[0] + recorded, sums[1] + finished], worst.max(finished));
        (uploaded, draws) = (uploaded + canvas.renderer.stats().uploaded, draws.max(canvas.renderer.stats().draws));
    }
    let more = json!({
        "worst_ms": worst, "first_ms": first_ms, "bytes_per_segment": first_bytes as f64 / count as f64,
        "bytes_uploaded_later": uploaded, "most_draws": draws,
    });
    Ok(canvas.result(sums.map(|sum| sum / cameras.len() as f64), more))
}

/// Additive billboards, through tone mapping, without and with bloom.
pub fn sprites(count: usize, engine: &Engine) -> Result<Value> {
    let settings = engine.settings()?;
    let (mut canvas, mut world, picks) = (Canvas::new(engine)?, World::new(settings), &mut Picks::default());
    let group = Group { capacity: count as u32, immortal: true, radius: SPRITE_WIDTH / 2.0, ..Group::default() };
    let effect = world.add_effect(&Effect::new([group]))?;
    let instance = world.spawn(effect, Pose::IDENTITY)?;
    let positions: Vec<_> = (0..count).map(|_| drawings::place(picks).as_vec2().extend(0.0).into()).collect();
    world.add_particles(instance, 0, &Particles { positions: &positions, ..Particles::default() })?;
    let target = whole_picture().target;
    let camera = Camera::new(target + DVec3::Z * target.y, target, 90.0);
    let [_, with_bloom_ms] = canvas.medians(&mut world, &camera, |_, _| {})?;
    canvas.renderer.look = Some(Look { bloom: 0.0, ..Look::default() });
    let times = canvas.medians(&mut world, &camera, |_, _| {})?;
    Ok(canvas.result(times, json!({ "with_bloom_ms": with_bloom_ms })))
}

/// Outlined boxes and cylinders on a floor in the sun, and the shares of the frame that go without shadows or outlines.
pub fn passes(count: usize, engine: &Engine) -> Result<Value> {
    let world = engine.settings()?;
    let (mut canvas, mut scene, side) =
        (Canvas::new(engine)?, Scene::new(SceneSettings { world, ..SceneSettings::default() }), count.isqrt().max(1));
    let node = |index: usize| {
        let [x, z] = [index % side, index / side].map(|step| 2.0 * step as f64 - side as f64);
        let mesh = [json!({ "type": "box" }), json!({ "type": "cylinder", "radius": 0.5 })];
        json!({ "position": [x, 0.5, z], "rotation": [0, index * 37 % 90, 0], "mesh": mesh[usize::from(index.is_multiple_of(3))] })
    };
    let children: Vec<_> = (0..count).map(node).collect();
    scene.set_value(json!({ "nodes": [{ "outline": true, "mesh": { "type": "plane" }, "children": children }] }))?;
    let camera = Camera::new(DVec3::new(0.4, 0.45, 1.2) * side as f64, DVec3::ZERO, 40.0);
    let times @ [_, whole] = canvas.medians(&mut scene, &camera, |_, _| {})?;
    let shadow_size = std::mem::take(&mut canvas.renderer.shadow_size);
    let [_, unshadowed] = canvas.medians(&mut scene, &camera, |_, _| {})?;
    canvas.renderer.shadow_size = shadow_size;
    canvas.renderer.look = Some(Look { outline: Outline { width: 0.0, ..Outline::default() }, ..Look::default() });
    let [_, unlined] = canvas.medians(&mut scene, &camera, |_, _| {})?;
    Ok(canvas
        .result(times, json!({ "shadow_share": 1.0 - unshadowed / whole, "outline_share": 1.0 - unlined / whole })))
}
