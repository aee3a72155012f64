//! The chunks of layers on the device. Each is uploaded once, with all its levels.

use glimt_scene::DrawnLayer;
use glimt_vector::Chunk;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kit::{self, Kit};
use crate::pipelines::Group;

/// A chunk with more words than this has several buffers, which every device can bind.
const MOST_WORDS: usize = 4 << 20;

type Bound = (wgpu::Buffer, wgpu::BindGroup);

#[derive(Debug)]
pub(crate) struct Uploaded {
    buffers: Vec<Bound>,
    /// For each block of each level, its buffer and its first word.
    places: Vec<Vec<(usize, u32)>>,
}

impl Uploaded {
    pub fn place(&self, level: usize, block: usize) -> (&wgpu::BindGroup, u32) {
        let (buffer, start) = self.places[level][block];
        (&self.buffers[buffer].1, start)
    }

    /// It takes the `spare` buffers that fit.
    fn new(kit: &Kit, chunk: &Chunk, spare: &mut Vec<Bound>) -> Self {
        let mut sizes = vec![0];
        let mut place = |words: usize| {
            if sizes[sizes.len() - 1] + words > MOST_WORDS {
                sizes.push(0);
            }
            let buffer = sizes.len() - 1;
            sizes[buffer] += words;
            (buffer, (sizes[buffer] - words) as u32)
        };
        let places: Vec<Vec<_>> = chunk
            .levels()
            .iter()
            .map(|level| level.blocks.iter().map(|block| place(block.words.len())).collect())
            .collect();
        let bound = |words: usize| {
            let bytes = 4 * words.max(1);
            let fitting = spare.iter().rposition(|(buffer, _)| (bytes..=2 * bytes).contains(&(buffer.size() as usize)));
            fitting.map(|index| spare.swap_remove(index)).unwrap_or_else(|| {
                let buffer = kit::buffer(&kit.device, bytes, wgpu::BufferUsages::STORAGE);
                (buffer.clone(), kit.bind(Group::Words, [buffer.as_entire_binding()]))
            })
        };
        let buffers: Vec<_> = sizes.into_iter().map(bound).collect();
        for (block, &(buffer, start)) in
            chunk.levels().iter().flat_map(|level| &level.blocks).zip(places.iter().flatten())
        {
            kit.queue.write_buffer(&buffers[buffer].0, 4 * u64::from(start), bytemuck::cast_slice(&block.words));
            kit.count(|stats| stats.uploaded += 4 * block.words.len());
        }
        if chunk.levels().iter().any(|level| level.lacks_fill) {
            kit.warn("a polygon crosses itself too often to be filled");
        }
        Self { buffers, places }
    }
}

#[derive(Debug, Default)]
pub(crate) struct LayerBuffers(FxHashMap<u64, Uploaded>);

impl LayerBuffers {
    /// Comes to have the chunks of these layers, and no others.
    pub fn update(&mut self, kit: &Kit, layers: &[DrawnLayer]) {
        let chunks = layers.iter().flat_map(|drawn| drawn.layer.chunks());
        let live: FxHashSet<_> = layers.iter().flat_map(|drawn| drawn.layer.chunks()).map(Chunk::id).collect();
        let mut spare = self.0.extract_if(|id, _| !live.contains(id)).flat_map(|(_, gone)| gone.buffers).collect();
        chunks.for_each(|chunk| _ = self.0.entry(chunk.id()).or_insert_with(|| Uploaded::new(kit, chunk, &mut spare)));
    }

    pub fn get(&self, chunk: &Chunk) -> &Uploaded {
        &self.0[&chunk.id()]
    }
}
