//! The passes of one picture.

use glimt_scene::format::Look;
use wgpu::{LoadOp, TextureFormat, TextureView};

use crate::kit::{CLEAR, Kit, begin_pass};
use crate::layers::Layers;
use crate::meshes::Meshes;
use crate::particles::Particles;
use crate::pipelines::{DEPTH, HDR, OVER, Output, SAMPLES, Shader};
use crate::post::{self, Sheets};
use crate::shadows::Shadows;
use crate::view::View;
use crate::{HostDepth, Show, depth, outline};

/// Layers and outlines are blended in this, as sRGB numbers.
pub(crate) const INK: TextureFormat = TextureFormat::Rgba8Unorm;

/// What solids are drawn for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    /// With the features of the lighting.
    Color(Show, u32),
    /// With whether everything counts as outlined.
    Normals(bool),
    Shadow,
}

impl Pass {
    /// One of three, in the order of the passes.
    pub fn choose<T>(self, [color, normals, shadow]: [T; 3]) -> T {
        match self {
            Self::Color(..) => color,
            Self::Normals(_) => normals,
            Self::Shadow => shadow,
        }
    }

    pub fn output(self) -> Output {
        let color = self.choose([Some(HDR), Some(outline::NORMALS), None]).map(|format| (format, None));
        Output { color, ..Output::depth(self.choose([SAMPLES, 1, 1])) }
    }

    pub fn features(self) -> u32 {
        match self {
            Self::Color(Show::Flat, _) => 0x100,
            Self::Color(Show::Depth, _) => 0x200,
            Self::Color(Show::Normals, _) => 0x400,
            Self::Color(Show::Shadow, lighting) => 0x800 | lighting,
            Self::Color(_, lighting) => lighting,
            Self::Normals(true) => 0x1000,
            Self::Normals(false) | Self::Shadow => 0,
        }
    }
}

/// All that a picture has, ready to draw.
pub(crate) struct Frame<'a> {
    pub kit: &'a Kit,
    pub view: View,
    pub look: Look,
    pub format: TextureFormat,
    pub dither: bool,
    pub tone_mapping: bool,
    pub host_depth: Option<HostDepth<'a>>,
    pub meshes: Meshes,
    pub particles: Particles,
    pub layers: Layers,
    pub has_solids: bool,
    pub has_outlines: bool,
    pub outlines_all: bool,
}

impl Frame<'_> {
    pub fn draw_solids(&self, pass: &mut wgpu::RenderPass, how: (Pass, &View), lighting: &wgpu::BindGroup) {
        self.kit.look_from(pass, how.1, lighting);
        self.meshes.draw(self.kit, pass, how, false);
        self.particles.draw_solid(self.kit, pass, how);
        self.meshes.draw(self.kit, pass, how, true);
    }

    /// Gives a depth buffer any depths of the host, and returns how a pass must load it.
    pub fn start_depth(&self, encoder: &mut wgpu::CommandEncoder, view: &View, depth: &TextureView) -> LoadOp<f32> {
        self.host_depth.iter().for_each(|host| host.take(encoder, self.kit, view, depth));
        self.host_depth.map_or(LoadOp::Clear(0.0), |_| LoadOp::Load)
    }

    fn target(&self, name: &'static str, format: TextureFormat, samples: u32) -> TextureView {
        self.kit.target((name, samples), self.view.size(), format, samples)
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, shadows: &Shadows, show: Show) -> Sheets {
        let (kit, view, mut sheets) = (self.kit, &self.view, Sheets::default());
        let is_final = show == Show::Final;
        let [has_blended, has_layers, has_outlines] =
            [self.particles.has_blended(), !self.layers.is_empty(), self.has_outlines].map(|has| has && is_final);
        let (unhidden, samples) = (shadows.bindings(kit, None), || self.target("depth", DEPTH, SAMPLES));

        let (mut start, mut depths) = (LoadOp::Clear(0.0), None);
        if self.has_solids || self.host_depth.is_some() {
            start = self.start_depth(encoder, view, &samples());
            if self.has_solids {
                let (colors, light) =
                    (self.target("light", HDR, SAMPLES), sheets.light.insert(self.target("light", HDR, 1)));
                let pass = &mut begin_pass(encoder, Some((&colors, Some(light), CLEAR)), Some((&samples(), start)));
                self.draw_solids(pass, (Pass::Color(show, shadows.features), view), &unhidden);
                start = LoadOp::Load;
            }
            depths = (has_blended || has_layers || self.host_depth.is_some())
                .then(|| depth::resolve(encoder, kit, view, &samples()));
        }
        if let (Some(host), Some(depths), Some(light)) = (&self.host_depth, &depths, &sheets.light) {
            host.give(encoder, kit, view, [depths, light]);
        }

        if has_layers || has_outlines {
            let ink = sheets.ink.insert(self.target("ink", INK, 1));
            if has_layers {
                self.layers.draw(
                    encoder,
                    kit,
                    (view, &shadows.bindings(kit, depths.as_ref())),
                    (ink, depths.is_some()),
                );
            }
            if has_outlines {
                outline::draw(encoder, self, &unhidden, (ink, has_layers));
            }
        }
        if !has_blended {
            return sheets;
        }

        if has_layers && self.layers.has_fills() {
            self.layers.draw_occluders(
                &mut begin_pass(encoder, None, Some((&samples(), start))),
                kit,
                (view, &unhidden),
            );
            depths = Some(depth::resolve(encoder, kit, view, &samples()));
        }
        // Over ink, they must be known apart from what is under it.
        let (light, load) =
            sheets.light.take().map_or_else(|| (self.target("light", HDR, 1), CLEAR), |light| (light, LoadOp::Load));
        let front = (sheets.ink.is_some() && load == LoadOp::Load).then(|| self.target("front", HDR, 1));
        {
            let pass = &mut begin_pass(
                encoder,
                Some(front.as_ref().map_or((&light, None, load), |front| (front, None, CLEAR))),
                None,
            );
            kit.look_from(pass, view, &shadows.bindings(kit, depths.as_ref()));
            self.particles.draw_blended(kit, pass, depths.is_some(), shadows.features);
        }
        front
            .iter()
            .for_each(|front| kit.fill(encoder, (Shader::Post, "copy"), (&light, OVER), view, post::from(front)));
        Sheets {
            front: sheets.ink.as_ref().map(|_| front.unwrap_or_else(|| light.clone())),
            light: Some(light),
            ink: sheets.ink,
        }
    }
}
