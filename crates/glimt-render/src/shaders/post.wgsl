// Bloom by a chain of halved pictures (Bjørge, "Bandwidth-efficient rendering"), tone mapping, and the ink over both.

// Features.
const HAS_LIGHT = 1u;
const BLOOMS = 2u;
const HAS_INK = 4u;
const HAS_FRONT = 8u;
const TONE_MAPS = 16u;
// The target does not encode sRGB itself.
const ENCODES = 32u;
// It is not premultiplied.
const STRAIGHT = 64u;

struct Settings {
    // Linear and premultiplied.
    background: vec4f,
    exposure: f32,
    bloom: f32,
    dither: f32,
}

@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var smooth_sampler: sampler;
@group(0) @binding(3) var source: texture_2d<f32>;
@group(0) @binding(4) var scene: texture_2d<f32>;
// Layers and outlines, premultiplied in sRGB, and the particles that are in front of those.
@group(0) @binding(5) var inks: texture_2d<f32>;
@group(0) @binding(6) var fronts: texture_2d<f32>;

// Many bright sprites can add up to infinity, which must not spread.
const BRIGHTEST = 1000.0;

// Light below this is shown as it is. The rest rolls off towards white.
const SHOULDER = 0.6;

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

@fragment
fn copy(in: Pixel) -> @location(0) vec4f {
    return min(textureLoad(source, vec2u(in.position.xy), 0), vec4f(BRIGHTEST));
}

fn greatest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn tone_map(exposed: vec3f) -> vec3f {
    if !has(TONE_MAPS) {
        return exposed;
    }
    // A very bright colour spills into the other channels, as it does on film.
    let light = exposed + max(greatest(exposed) - 1.0, 0.0) * 0.025;
    let over = max(light - SHOULDER, vec3f(0.0));
    return min(light, vec3f(SHOULDER)) + over / (1.0 + over / (1.0 - SHOULDER));
}

fn under_ink(shown: vec4f, at: vec2u) -> vec4f {
    var ink = textureLoad(inks, at, 0);
    if ink.a == 0.0 {
        return shown;
    }
    if has(HAS_FRONT) {
        let front = min(textureLoad(fronts, at, 0), vec4f(BRIGHTEST));
        ink = vec4f(to_srgb(to_linear(ink.rgb / ink.a) * (1.0 - front.a) + tone_map(front.rgb * settings.exposure)), 1.0) * ink.a;
    }
    // Light that covers nothing has no colour to blend with.
    let covering = min(shown.rgb, vec3f(shown.a));
    let both = ink + vec4f(to_srgb(covering / max(shown.a, 1e-6)), 1.0) * (shown.a * (1.0 - ink.a));
    return vec4f(to_linear(both.rgb / both.a) * both.a + (shown.rgb - covering) * (1.0 - ink.a), both.a);
}

// Added light gets the opacity at which it looks the same over black.
fn straight(shown: vec4f) -> vec4f {
    let most = min(greatest(shown.rgb), 1.0);
    let added = to_srgb(vec3f(saturate((most - shown.a) / max(1.0 - shown.a, 1e-6)))).r;
    return vec4f(shown.rgb / max(max(most, shown.a), 1e-6), mix(shown.a, 1.0, added));
}

@fragment
fn finish(in: Pixel) -> @location(0) vec4f {
    let at = vec2u(in.uv * view.size);
    var shown = settings.background;
    if has(HAS_LIGHT) {
        let sharp = min(textureLoad(scene, at, 0), vec4f(BRIGHTEST));
        var light = sharp.rgb;
        if has(BLOOMS) {
            light = mix(light, tap(in.uv), settings.bloom);
        }
        light = tone_map(light * settings.exposure);
        shown = vec4f(light, saturate(sharp.a)) + shown * saturate(1.0 - sharp.a);

        // About half an 8-bit level of Jimenez's interleaved gradient noise, where there is any light.
        let noise = fract(52.982918 * fract(dot(in.position.xy, vec2f(0.06711056, 0.00583715)))) - 0.5;
        let strength = noise * settings.dither * saturate(greatest(light) * 4000.0) * (1.6 / 255.0);
        shown = vec4f(max(shown.rgb + strength * sqrt(shown.rgb), vec3f(0.0)), shown.a);
    }
    if has(HAS_INK) {
        shown = under_ink(shown, at);
    }
    if has(STRAIGHT) {
        shown = straight(shown);
    }
    if has(ENCODES) {
        let opacity = select(max(shown.a, min(greatest(shown.rgb), 1.0)), 1.0, has(STRAIGHT) || shown.a == 0.0);
        shown = vec4f(to_srgb(shown.rgb / opacity) * opacity, shown.a);
    }
    return shown;
}
