// One group's sprites. Positions are relative to the eye.

struct Settings {
    view: View,
    intensity: f32,
    // 0 adds the sprite's light, and 1 also covers what is behind it.
    coverage: f32,
    stretch: f32,
    count: u32,
    size: vec2f,
    atlas: vec2u,
    facing: u32,
    sorted: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
// The sprites' columns, then their order if they are sorted.
@group(0) @binding(1) var<storage, read> words: array<u32>;

fn word(column: u32, sprite: u32) -> u32 {
    return words[column * settings.count + sprite];
}

fn vector(column: u32, sprite: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(word(column, sprite), word(column + 1u, sprite), word(column + 2u, sprite)));
}

fn color_of(sprite: u32) -> vec4f {
    return vec4f(unpack2x16unorm(word(4u, sprite)), unpack2x16unorm(word(5u, sprite)));
}
