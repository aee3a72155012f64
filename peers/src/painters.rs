//! lyon and vello_cpu on the workloads of lines.

use anyhow::Result;
use glimt::glam::DVec2;
use glimt::render::wgpu;
use lyon_tessellation::geometry_builder::{BuffersBuilder, VertexBuffers};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::path::Polygon;
use lyon_tessellation::{
    FillOptions, FillTessellator, FillVertex, LineJoin, StrokeOptions, StrokeTessellator, StrokeVertex,
};
use vello_cpu::{Pixmap, RenderContext, RenderSettings, Resources, kurbo};

use crate::drawings::{self, LINE_WIDTH, MAP_CORNER, SIZE};
use crate::libraries::{Timed, mean_ms, median};
use crate::plain_wgpu::Plain;
use crate::tree::Picks;

/// Only the tessellation, into buffers that are kept.
pub fn lyon_lines(count: usize) -> Result<Timed> {
    let (segments, options) =
        (drawings::segments(count, &mut Picks::default()), StrokeOptions::default().with_line_width(LINE_WIDTH));
    let (mut tessellator, mut buffers, mut outcome) =
        (StrokeTessellator::new(), VertexBuffers::<Point, u32>::new(), Ok(()));
    let mut frame = || {
        buffers.clear();
        let mut output = BuffersBuilder::new(&mut buffers, |vertex: StrokeVertex| vertex.position());
        let mut builder = tessellator.builder(&options, &mut output);
        for [from, to] in segments.iter().map(|ends| ends.map(|[x, y]| point(x as f32, y as f32))) {
            builder.begin(from);
            builder.line_to(to);
            builder.end(false);
        }
        outcome = builder.build();
    };
    let ms = median((0..7).map(|_| mean_ms(1, &mut frame)));
    Ok(outcome.map(|()| Timed { ms, note: "against the host's share of a frame".into() })?)
}

/// With whichever number of segments to a path, and of threads, is quickest.
pub fn vello_lines(count: usize) -> Timed {
    let (segments, [width, height]) = (drawings::segments(count, &mut Picks::default()), SIZE.map(|side| side as u16));
    let time = |per_path: usize, num_threads: u16| {
        let mut context = RenderContext::new_with(width, height, RenderSettings { num_threads, ..Default::default() });
        let (mut pixmap, mut resources, mut path) =
            (Pixmap::new(width, height), Resources::new(), kurbo::BezPath::new());
        let mut frame = || {
            context.reset();
            context.set_stroke(kurbo::Stroke::new(LINE_WIDTH.into()).with_caps(kurbo::Cap::Butt));
            context.set_paint(vello_cpu::color::palette::css::SKY_BLUE);
            for segments in segments.chunks(per_path) {
                path.truncate(0);
                for &[from, to] in segments {
                    path.move_to(<(f64, f64)>::from(from));
                    path.line_to(<(f64, f64)>::from(to));
                }
                context.stroke_path(&path);
            }
            context.flush();
            context.render(&mut pixmap, &mut resources);
        };
        Timed {
            ms: median((0..3).map(|_| mean_ms(1, &mut frame))),
            note: format!("{per_path} to a path, {num_threads} workers"),
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u16);
    let tries =
        [1, 100, 10_000, 100_000].into_iter().flat_map(|per_path| [0, cores].map(|workers| time(per_path, workers)));
    tries.min_by(|a, b| a.ms.total_cmp(&b.ms)).expect("there are some")
}

const MAP: &str = "
    // The middle, and clip space for each metre.
    @group(0) @binding(0) var<uniform> view: vec4f;
    struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) color: vec4f }
    @vertex fn vertex(@location(0) place: vec2f, @location(1) offset: vec2f) -> Corner {
        let color = select(vec4f(0.9, 0.75, 0.5, 1.0), vec4f(0.2, 0.4, 0.25, 1.0), all(offset == vec2f(0.0)));
        return Corner(vec4f((place - view.xy) * view.zw + offset, 0.5, 1.0), color);
    }
    @fragment fn shade(in: Corner) -> @location(0) vec4f { return in.color; }";

/// Tessellated and uploaded once, with widths set in the shader and four samples. Shapes out of view are culled.
pub fn lyon_map(count: usize) -> Result<Timed> {
    let ([roads, polygons], mut buffers, mut shapes) =
        (drawings::map(count), VertexBuffers::<[f32; 4], u32>::new(), Vec::new());
    let (mut filler, mut stroker, sides) =
        (FillTessellator::new(), StrokeTessellator::new(), DVec2::from(SIZE.map(f64::from)));
    let options =
        StrokeOptions::default().with_line_width(LINE_WIDTH).with_line_join(LineJoin::Round).with_tolerance(0.25);
    for (path, closed) in polygons.iter().map(|path| (path, true)).chain(roads.iter().map(|path| (path, false))) {
        let places = path.iter().map(|&at| DVec2::from(at) - MAP_CORNER);
        let (points, start): (Vec<_>, _) =
            (places.clone().map(|at| point(at.x as f32, at.y as f32)).collect(), buffers.indices.len() as u32);
        let outline = Polygon { points: &points, closed };
        if closed {
            let vertex = |vertex: FillVertex| [vertex.position().x, vertex.position().y, 0.0, 0.0];
            filler.tessellate_polygon(
                outline,
                &FillOptions::default(),
                &mut BuffersBuilder::new(&mut buffers, vertex),
            )?;
        } else {
            let vertex = |vertex: StrokeVertex| {
                let (at, offset) = (vertex.position_on_path(), vertex.normal() * LINE_WIDTH);
                [at.x, at.y, offset.x / sides.x as f32, offset.y / sides.y as f32]
            };
            stroker.tessellate_polygon(outline, &options, &mut BuffersBuilder::new(&mut buffers, vertex))?;
        }
        let bounds = places.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)]);
        shapes.push((bounds, start..buffers.indices.len() as u32));
    }
    let attributes = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2];
    let plain = Plain::new(
        MAP,
        (buffers.vertices.as_flattened(), &buffers.indices),
        &attributes,
        (wgpu::TextureFormat::Rgba8Unorm, 4),
    )?;
    let frame = |(middle, height): (DVec2, f64)| {
        let (middle, half, mut seen) =
            (middle - MAP_CORNER, sides * (height / sides.y / 2.0), Vec::<std::ops::Range<u32>>::new());
        for (_, own) in
            shapes.iter().filter(|([low, high], _)| low.cmplt(middle + half).all() && high.cmpgt(middle - half).all())
        {
            match seen.last_mut().filter(|last| last.end + 600 > own.start) {
                Some(last) => last.end = own.end,
                None => seen.push(own.clone()),
            }
        }
        plain.frame([middle.x, middle.y, 1.0 / half.x, 1.0 / half.y].map(|number| number as f32), &seen);
    };
    drawings::flight().last().into_iter().for_each(frame);
    let ms = mean_ms(1, || drawings::flight().for_each(frame)) / drawings::flight().count() as f64;
    plain.timed(ms, format!("{} triangles, culled by shape", buffers.indices.len() / 3))
}
