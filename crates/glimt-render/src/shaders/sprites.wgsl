// Reads the sprites of groups.

// The first column that depends on the form.
const OWN_COLUMN = 8u;

// As a device makes them.
const HEAD_LEN = 8u;
const QUADS_IN_INSTANCE = 16384u;

const UP_VELOCITY = 1u;

struct Batch {
    front_vector: vec3f,
    front: u32,
    up_vector: vec3f,
    up: u32,
    size: vec2f,
    atlas: vec2u,
    // Where its columns start, and how long each is.
    first: u32,
    count: u32,
    form: u32,
    flags: u32,
    intensity: f32,
    stretch: f32,
    pixels: f32,
    softness: f32,
    taper: f32,
    fade: f32,
    // For each sprite.
    quads: u32,
    picture: u32,
    // Where a device has made the sprites: the counts of the batch and of its layer, after which the order comes.
    heads: vec2u,
}

@group(2) @binding(0) var<uniform> only_batch: Batch;
@group(2) @binding(1) var<storage, read> batches: array<Batch>;
// A batch and a quad for each that is sorted, and then the columns of every batch.
@group(2) @binding(2) var<storage, read> words: array<u32>;

fn word(batch: Batch, column: u32, sprite: u32) -> u32 {
    return words[batch.first + column * batch.count + sprite];
}

fn number(batch: Batch, column: u32, sprite: u32) -> f32 {
    return bitcast<f32>(word(batch, column, sprite));
}

fn vector(batch: Batch, column: u32, sprite: u32) -> vec3f {
    return vec3f(number(batch, column, sprite), number(batch, column + 1u, sprite), number(batch, column + 2u, sprite));
}

fn color_of(batch: Batch, sprite: u32) -> vec4f {
    return vec4f(unpack2x16unorm(word(batch, 4u, sprite)), unpack2x16unorm(word(batch, 5u, sprite)));
}

// The cosine and sine of its angle.
fn roll_of(batch: Batch, sprite: u32) -> vec2f {
    let angle = (fract(number(batch, 6u, sprite) / 6.2831853 + 0.5) - 0.5) * 6.2831853;
    return vec2f(cos(angle), sin(angle));
}

// From -1 to 1.
fn corner_of(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
}
