//! SVG, through usvg. One of its pixels is a metre, and the top left of its page is the origin, with y up.

use glam::{DAffine2, DVec2};
use lyon_geom::{CubicBezierSegment, QuadraticBezierSegment};
use usvg::tiny_skia_path::{self, PathSegment};
use usvg::{Node, Paint, roxmltree};

use super::{Reading, malformed};
use crate::effect::Color;
use crate::vector::{Cap, Fill, FillRule, Join, Layer, MOST_DASHES, Shape, Stroke};
use crate::{Error, Fault};

/// How deep elements may nest.
const MOST_DEPTH: usize = 200;

/// The most bytes that entities may come to.
const MOST_EXPANDED: usize = 1 << 30;

/// The most points, once curves are cut into lines.
const MOST_POINTS: usize = 30_000_000;

/// Curves are followed to within this share of the page's diagonal.
const TOLERANCE: f64 = 2e-5;

struct Reader<'a, 'b> {
    reading: &'a mut Reading<'b>,
    layer: Layer,
    tolerance: f64,
    points: usize,
}

impl Reader<'_, '_> {
    fn group(&mut self, group: &usvg::Group, outer: DAffine2, opacity: f32) -> Result<(), Error> {
        let usvg::Transform { sx, ky, kx, sy, tx, ty } = group.transform();
        let transform = outer * DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from));
        let unsupported = [
            (group.clip_path().is_some(), "clip paths"),
            (group.mask().is_some(), "masks"),
            (!group.filters().is_empty(), "filters"),
            (group.blend_mode() != usvg::BlendMode::Normal, "blend modes"),
        ];
        unsupported.into_iter().filter(|kind| kind.0).for_each(|kind| self.reading.leave_out(kind.1));
        group.children().iter().try_for_each(|node| match node {
            Node::Group(inner) => self.group(inner, transform, opacity * group.opacity().get()),
            Node::Path(path) if path.is_visible() => self.path(path, transform, opacity * group.opacity().get()),
            _ => Ok(()),
        })
    }

    fn color(&mut self, paint: &Paint, opacity: f32) -> Option<Color> {
        let channels = |color: usvg::Color, own: f32| {
            glam::Vec4::new(color.red.into(), color.green.into(), color.blue.into(), 255.0 * own * opacity)
        };
        let stops = match paint {
            Paint::Color(color) => return Some(Color(channels(*color, 1.0).round().as_u8vec4().into())),
            Paint::LinearGradient(gradient) => gradient.stops(),
            Paint::RadialGradient(gradient) => gradient.stops(),
            Paint::Pattern(_) => {
                self.reading.leave_out("patterns");
                return None;
            }
        };
        self.reading.leave_out("gradients, whose shapes get their mean colour,");
        let sum: glam::Vec4 = stops.iter().map(|stop| channels(stop.color(), stop.opacity().get())).sum();
        Some(Color((sum / stops.len() as f32).round().as_u8vec4().into()))
    }

    fn outline(&mut self, path: &tiny_skia_path::Path, transform: DAffine2) -> Result<Shape, Error> {
        let place = |point: tiny_skia_path::Point| {
            lyon_geom::Point::from(transform.transform_point2(DVec2::new(point.x.into(), point.y.into())).to_array())
        };
        let mut holes = Vec::<Vec<[f64; 2]>>::new();
        for segment in path.segments() {
            if let PathSegment::MoveTo(to) = segment {
                holes.push(vec![place(to).into()]);
            }
            let Some(points) = holes.last_mut() else { continue };
            let (from, before) = (points[points.len() - 1].into(), points.len());
            // A curve that is far larger than the page need not be as fine.
            let tolerance = |controls: &[lyon_geom::Point<f64>]| {
                controls.iter().map(|point| point.distance_to(from) * 1e-6).fold(self.tolerance, f64::max)
            };
            match segment {
                PathSegment::MoveTo(_) => {}
                PathSegment::LineTo(to) => points.push(place(to).into()),
                PathSegment::QuadTo(ctrl, to) => {
                    let own @ [ctrl, to] = [ctrl, to].map(place);
                    QuadraticBezierSegment { from, ctrl, to }
                        .for_each_flattened(tolerance(&own), &mut |line| points.push(line.to.into()));
                }
                PathSegment::CubicTo(ctrl1, ctrl2, to) => {
                    let own @ [ctrl1, ctrl2, to] = [ctrl1, ctrl2, to].map(place);
                    CubicBezierSegment { from, ctrl1, ctrl2, to }
                        .for_each_flattened(tolerance(&own), &mut |line| points.push(line.to.into()));
                }
                PathSegment::Close => points.push(points[0]),
            }
            self.points += points.len() - before;
            if self.points > MOST_POINTS {
                return Err(Error::new(Fault::TooLarge, "", format!("the drawing has more than {MOST_POINTS} points")));
            }
        }
        holes.retain(|points| points.len() > 1);
        Ok(Shape { points: if holes.is_empty() { Vec::new() } else { holes.remove(0) }, holes, ..Shape::default() })
    }

    fn stroke(&mut self, own: &usvg::Stroke, color: Color, scale: f32) -> Stroke {
        let dashes = own.dasharray().unwrap_or_default();
        if dashes.len() > MOST_DASHES {
            self.reading.leave_out(&format!("dashes past the first {MOST_DASHES} of a pattern"));
        }
        Stroke {
            join: match own.linejoin() {
                usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
                usvg::LineJoin::Round => Join::Round,
                usvg::LineJoin::Bevel => Join::Bevel,
            },
            cap: match own.linecap() {
                usvg::LineCap::Butt => Cap::Butt,
                usvg::LineCap::Round => Cap::Round,
                usvg::LineCap::Square => Cap::Square,
            },
            miter_limit: own.miterlimit().get().min(100.0),
            dashes: dashes.iter().take(MOST_DASHES).map(|length| length * scale).collect(),
            dash_offset: own.dashoffset() * scale,
            ..Stroke::metres(own.width().get() * scale, color)
        }
    }

    fn path(&mut self, path: &usvg::Path, transform: DAffine2, opacity: f32) -> Result<(), Error> {
        let fill = path.fill().and_then(|fill| {
            let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero };
            Some(Fill { color: self.color(fill.paint(), opacity * fill.opacity().get())?, rule })
        });
        let pen = path
            .stroke()
            .and_then(|stroke| Some((stroke, self.color(stroke.paint(), opacity * stroke.opacity().get())?)));
        let (x, y, area) = (transform.matrix2.x_axis, transform.matrix2.y_axis, transform.matrix2.determinant().abs());
        let mut shape = Shape { fill, ..self.outline(path.data(), transform)? };
        let mut apart = None;
        if let Some((own, color)) = pen {
            let stroke = Some(self.stroke(own, color, area.sqrt() as f32));
            // A pen that is stretched one way is no longer round, so what it draws is filled.
            let is_stretched = x.length_squared() + y.length_squared() > 2.001 * area && own.dasharray().is_none();
            let drawn = is_stretched
                .then(|| path.data().stroke(&own.to_tiny_skia(), 10.0 * x.length().max(y.length()) as f32))
                .flatten();
            match drawn {
                Some(drawn) => {
                    apart = Some(Shape {
                        fill: Some(Fill { color, rule: FillRule::NonZero }),
                        ..self.outline(&drawn, transform)?
                    })
                }
                None if path.paint_order() == usvg::PaintOrder::FillAndStroke => shape.stroke = stroke,
                None => apart = Some(Shape { fill: None, stroke, ..shape.clone() }),
            }
        }
        let mut shapes = [(shape.fill.is_some() || shape.stroke.is_some()).then_some(shape), apart];
        if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            shapes.reverse();
        }
        self.layer.extend(shapes.into_iter().flatten());
        Ok(())
    }
}

/// Drawing programs name their styles by entities. Those that could hold elements or fill the memory are refused.
fn check_entities(text: &str) -> Result<(), Error> {
    let Some(start) = text.find("<!ENTITY") else { return Ok(()) };
    let last = text.rfind("<!ENTITY").unwrap_or(start);
    let declarations = &text[start..text[last..].find("]>").map_or(text.len(), |end| last + end)];
    let is_plain = !declarations.replace("&#38;", "").contains('&')
        && declarations.split('<').skip(1).all(|rest| rest.starts_with(['!', '?']));
    match is_plain && declarations.len().saturating_mul(text.matches('&').count()) <= MOST_EXPANDED {
        true => Ok(()),
        false => Err(Error::new(
            Fault::Unsupported,
            "",
            "its entities hold elements, other entities or too much text; save it as plain SVG",
        )),
    }
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Layer, Error> {
    let text = text.trim_start();
    glimt_doc::check_xml_depth(text, MOST_DEPTH)?;
    check_entities(text)?;
    let xml = roxmltree::Document::parse_with_options(
        text,
        roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
    )
    .map_err(malformed)?;
    for (element, what) in
        [("text", "texts, unless they are saved as paths,"), ("image", "images"), ("foreignObject", "foreign objects")]
    {
        if xml.descendants().any(|node| node.tag_name().name() == element) {
            reading.leave_out(what);
        }
    }
    // No other file is read.
    let image_href =
        usvg::ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    // It has another field if any crate of the program wants text.
    #[expect(clippy::needless_update)]
    let resolvers = usvg::Resolvers { image_href, ..Default::default() };
    let options = usvg::Options { max_depth: MOST_DEPTH as u32, ..Default::default() };
    let tree = usvg::Tree::from_xmltree(&xml, &options, &resolvers).map_err(malformed)?;
    let size = DVec2::new(tree.size().width().into(), tree.size().height().into());
    let mut reader = Reader { reading, layer: Layer::default(), tolerance: size.length() * TOLERANCE, points: 0 };
    reader.layer.page = Some([DVec2::new(0.0, -size.y), DVec2::new(size.x, 0.0)]);
    reader.group(tree.root(), DAffine2::from_scale(DVec2::new(1.0, -1.0)), 1.0)?;
    Ok(reader.layer)
}
