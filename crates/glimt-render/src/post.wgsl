// Bloom by a chain of halved pictures (Bjørge, "Bandwidth-efficient rendering"), then tone mapping.

struct Settings {
    exposure: f32,
    bloom: f32,
    // 1 where the target does not encode sRGB itself.
    encode: f32,
    dither: f32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;
@group(0) @binding(2) var scene: texture_2d<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

// Many bright sprites can add up to infinity, which must not spread.
const BRIGHTEST = 1000.0;

// Light below this is shown as it is. The rest rolls off towards white.
const SHOULDER = 0.6;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn tap(uv: vec2f) -> vec3f {
    return min(textureSampleLevel(source, smooth_sampler, uv, 0.0).rgb, vec3f(BRIGHTEST));
}

// The mean of four taps, `reach` texels away on each axis.
fn blur(uv: vec2f, reach: f32) -> vec3f {
    let d = reach / vec2f(textureDimensions(source));
    return (tap(uv + d) + tap(uv - d) + tap(uv + vec2f(d.x, -d.y)) + tap(uv + vec2f(-d.x, d.y))) * 0.25;
}

@fragment
fn halve(in: Pixel) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 1.0), 1.0);
}

// Mixed into the next larger picture by its alpha.
@fragment
fn enlarge(in: Pixel) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 0.6), 0.68);
}

fn roll_off(light: vec3f) -> vec3f {
    let over = max(light - SHOULDER, vec3f(0.0));
    return min(light, vec3f(SHOULDER)) + over / (1.0 + over / (1.0 - SHOULDER));
}

fn to_srgb(x: vec3f) -> vec3f {
    return select(1.055 * pow(x, vec3f(1.0 / 2.4)) - 0.055, x * 12.92, x <= vec3f(0.0031308));
}

@fragment
fn tone_map(in: Pixel) -> @location(0) vec4f {
    let sharp = min(textureLoad(scene, vec2u(in.position.xy), 0).rgb, vec3f(BRIGHTEST));
    let light = mix(sharp, tap(in.uv), settings.bloom) * settings.exposure;
    // A very bright colour spills into the other channels, as it does on film.
    let spill = max(max(light.r, max(light.g, light.b)) - 1.0, 0.0) * 0.025;
    var shown = roll_off(light + spill);

    // About half an 8-bit level of Jimenez's interleaved gradient noise.
    let noise = fract(52.982918 * fract(dot(in.position.xy, vec2f(0.06711056, 0.00583715)))) - 0.5;
    shown = max(shown + noise * settings.dither * sqrt(shown) * (1.6 / 255.0), vec3f(0.0));
    if settings.encode != 0.0 {
        shown = to_srgb(shown);
    }
    return vec4f(shown, 1.0);
}
