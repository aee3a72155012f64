//! The device, and the wgpu boilerplate that every pass shares.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use bytemuck::Pod;
use glimt_vector::block::MOST_PRIMITIVES;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use crate::pipelines::{DEPTH, Group, HDR, Output, Pipelines, SAMPLES, Shader, Spec};
use crate::view::View;
use crate::{RenderError, Stats};

/// Uniforms in one buffer are this many bytes apart, which suits every device.
pub(crate) const STRIDE: usize = 256;

pub(crate) const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

/// What a pass over the whole picture reads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub settings: &'a [f32],
    /// The first can be filtered.
    pub colors: [Option<&'a TextureView>; 4],
    /// With one sample or with more.
    pub depth: Option<&'a TextureView>,
}

#[derive(Debug)]
pub(crate) struct Kit {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub smooth: wgpu::Sampler,
    pub stats: Cell<Stats>,
    /// Those of the picture that is being drawn.
    pub warnings: RefCell<Vec<String>>,
    pub pipelines: Pipelines,
    /// The indices of as many rectangles as 16 bits reach.
    quads: wgpu::Buffer,
    targets: RefCell<FxHashMap<(&'static str, u32), TextureView>>,
}

pub(crate) fn buffer(device: &wgpu::Device, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

pub(crate) fn texture_descriptor(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn smooth_sampler() -> wgpu::SamplerDescriptor<'static> {
    let (smooth, mipmap_filter) = (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
    wgpu::SamplerDescriptor { mag_filter: smooth, min_filter: smooth, mipmap_filter, ..Default::default() }
}

/// `color` has a texture, the one that its samples are resolved into, and how it starts.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<(&TextureView, Option<&TextureView>, wgpu::LoadOp<wgpu::Color>)>,
    depth: Option<(&TextureView, wgpu::LoadOp<f32>)>,
) -> wgpu::RenderPass<'a> {
    let color = color.map(|(view, resolve_target, load)| {
        let store = if resolve_target.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load, store },
        })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// The first of the uniforms in a buffer of [`Kit::uniforms`].
pub(crate) fn one_of<T>(buffer: &wgpu::Buffer) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: 0,
        size: wgpu::BufferSize::new(size_of::<T>() as u64),
    })
}

impl Kit {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let indices: Vec<u16> =
            (0..MOST_PRIMITIVES as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect();
        let quads = buffer(device, size_of_val(&indices[..]), BufferUsages::INDEX);
        queue.write_buffer(&quads, 0, bytemuck::cast_slice(&indices));
        let (stats, warnings, pipelines, targets) = Default::default();
        let smooth = device.create_sampler(&smooth_sampler());
        Self { device: device.clone(), queue: queue.clone(), smooth, stats, warnings, pipelines, quads, targets }
    }

    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    pub fn count(&self, change: impl FnOnce(&mut Stats)) {
        let mut stats = self.stats.get();
        change(&mut stats);
        self.stats.set(stats);
    }

    /// The most bytes that a shader can read from one buffer.
    pub fn largest_buffer(&self) -> usize {
        let limits = self.device.limits();
        usize::try_from(limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)).unwrap_or(usize::MAX) & !3
    }

    /// Refuses the bytes of a count of something, if no buffer can hold them.
    pub fn check(&self, bytes: usize, (count, what): (usize, &'static str)) -> Result<(), RenderError> {
        if bytes > self.largest_buffer() { Err(RenderError::TooMany(count, what)) } else { Ok(()) }
    }

    pub fn filled(&self, items: &[impl Pod], usage: BufferUsages) -> wgpu::Buffer {
        let contents = if items.is_empty() { &[0; STRIDE] } else { bytemuck::cast_slice(items) };
        // Not mapped at its creation, which panics once the device is lost.
        let buffer = buffer(&self.device, contents.len(), usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// A buffer with each item [`STRIDE`] bytes after the last.
    pub fn uniforms(&self, items: &[impl Pod]) -> wgpu::Buffer {
        let mut bytes = vec![0u8; items.len() * STRIDE];
        for (to, item) in bytes.chunks_exact_mut(STRIDE).zip(items) {
            to[..size_of_val(item)].copy_from_slice(bytemuck::bytes_of(item));
        }
        self.filled(&bytes, BufferUsages::UNIFORM)
    }

    /// A buffer that is kept from frame to frame, and replaced when it is too small.
    pub fn grown(&self, kept: &mut Option<wgpu::Buffer>, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        kept.take_if(|kept| kept.size() < bytes as u64);
        kept.get_or_insert_with(|| {
            buffer(&self.device, bytes.next_power_of_two().clamp(STRIDE, self.largest_buffer()), usage)
        })
        .clone()
    }

    /// A texture to draw into and to read, which is kept under its name for as long as it is asked for alike.
    pub fn target(
        &self,
        name: (&'static str, u32),
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
    ) -> TextureView {
        self.layered_target(name, (size, None), format, samples)
    }

    /// The same as an array, if it has a number of layers.
    pub fn layered_target(
        &self,
        name: (&'static str, u32),
        (size, layers): ([u32; 2], Option<u32>),
        format: TextureFormat,
        samples: u32,
    ) -> TextureView {
        let mut descriptor =
            texture_descriptor(size, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING);
        (descriptor.size.depth_or_array_layers, descriptor.sample_count) = (layers.unwrap_or(1), samples);
        let fits = |own: &wgpu::Texture| {
            ([own.width(), own.height()], own.format(), own.sample_count()) == (size, format, samples)
                && own.depth_or_array_layers() >= layers.unwrap_or(1)
        };
        let mut targets = self.targets.borrow_mut();
        let view = targets.remove(&name).filter(|view| fits(view.texture())).unwrap_or_else(|| {
            let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
            self.device
                .create_texture(&descriptor)
                .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
        });
        targets.entry(name).or_insert(view).clone()
    }

    /// For a binding that is not read.
    pub fn blank(&self) -> TextureView {
        self.target(("blank", 0), [1; 2], HDR, 1)
    }

    /// Binds resources by their binding numbers.
    pub fn bind<'a>(&self, group: Group, resources: impl IntoIterator<Item = BindingResource<'a>>) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &self.pipelines.layout(&self.device, group);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn bind_view(&self, view: &View) -> wgpu::BindGroup {
        self.bind(Group::View, [self.uniforms(&[*view]).as_entire_binding()])
    }

    /// Sets what every shader of the scene needs.
    pub fn look_from(&self, pass: &mut wgpu::RenderPass, view: &View, lighting: &wgpu::BindGroup) {
        pass.set_bind_group(0, &self.bind_view(view), &[]);
        pass.set_bind_group(1, lighting, &[]);
    }

    pub fn set_pipeline(&self, pass: &mut wgpu::RenderPass, spec: Spec) {
        pass.set_pipeline(&self.pipelines.get(&self.device, spec));
    }

    /// Draws rectangles whose vertices are numbered from four times their own number.
    pub fn draw_quads(&self, pass: &mut wgpu::RenderPass, quads: Range<usize>) {
        pass.set_index_buffer(self.quads.slice(..), wgpu::IndexFormat::Uint16);
        for first in quads.clone().step_by(MOST_PRIMITIVES) {
            let count = MOST_PRIMITIVES.min(quads.end - first);
            pass.draw_indexed(0..6 * count as u32, 4 * first as i32, 0..1);
            self.count(|stats| (stats.draws, stats.triangles) = (stats.draws + 1, stats.triangles + 2 * count));
        }
    }

    /// The same for as many as a device has counted in a head among some words.
    pub fn draw_counted_quads(&self, pass: &mut wgpu::RenderPass, head: (&wgpu::Buffer, u32)) {
        const { assert!(MOST_PRIMITIVES == glimt_gpu::QUADS_IN_INSTANCE) };
        pass.set_index_buffer(self.quads.slice(..), wgpu::IndexFormat::Uint16);
        self.draw_counted(pass, head);
    }

    /// Draws what is bound, by such a head.
    pub fn draw_counted(&self, pass: &mut wgpu::RenderPass, (words, head): (&wgpu::Buffer, u32)) {
        pass.draw_indexed_indirect(words, 4 * (u64::from(head) + 1));
        self.count(|stats| stats.draws += 1);
    }

    /// Runs a fragment function over all of a pass.
    pub fn cover(
        &self,
        pass: &mut wgpu::RenderPass,
        (shader, fragment, features): (Shader, &'static str, u32),
        output: Output,
        view: &View,
        inputs: Inputs,
    ) {
        let (blank, view, mut settings) = (self.blank(), self.uniforms(&[*view]), [0.0; 8]);
        settings[..inputs.settings.len()].copy_from_slice(inputs.settings);
        let settings = self.uniforms(&[settings]);
        let depths = [1, SAMPLES].map(|samples| {
            let own = inputs.depth.filter(|depth| (depth.texture().sample_count() > 1) == (samples > 1));
            own.cloned().unwrap_or_else(|| self.target(("blank depth", samples), [1; 2], DEPTH, samples))
        });
        let textures = inputs.colors.map(|color| color.unwrap_or(&blank)).into_iter().chain(&depths);
        let others = [view.as_entire_binding(), settings.as_entire_binding(), BindingResource::Sampler(&self.smooth)];
        pass.set_bind_group(
            0,
            &self.bind(Group::Screen, others.into_iter().chain(textures.map(BindingResource::TextureView))),
            &[],
        );
        self.set_pipeline(pass, Spec::new(shader, ["vertex", fragment], features, output));
        pass.draw(0..3, 0..1);
    }

    /// The same in a pass of its own. Without a blend, it replaces what the target has.
    pub fn fill(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (shader, fragment): (Shader, &'static str),
        (target, blend): (&TextureView, Option<wgpu::BlendState>),
        view: &View,
        inputs: Inputs,
    ) {
        let pass = &mut begin_pass(encoder, Some((target, None, blend.map_or(CLEAR, |_| wgpu::LoadOp::Load))), None);
        self.cover(pass, (shader, fragment, 0), Output::color(target.texture().format(), blend), view, inputs);
    }
}

/// Keeps what is on the device for a while after it was last drawn.
#[derive(Debug)]
pub(crate) struct Cache<K, V> {
    entries: FxHashMap<K, (V, u32)>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

impl<K: std::hash::Hash + Eq, V> Cache<K, V> {
    /// How many pictures something is kept for.
    const PATIENCE: u32 = 120;

    pub fn get<E>(&mut self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        let entry = match self.entries.entry(key) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(place) => place.insert((make()?, 0)),
        };
        entry.1 = 0;
        Ok(&entry.0)
    }

    pub fn next_picture(&mut self) {
        self.entries.retain(|_, (_, idle)| {
            *idle += 1;
            *idle < Self::PATIENCE
        });
    }
}
