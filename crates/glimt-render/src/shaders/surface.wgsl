// Shades whatever is solid.

// Features: what is shown in place of the light.
const SHOW_FLAT = 0x100u;
const SHOW_DEPTH = 0x200u;
const SHOW_NORMALS = 0x400u;
const SHOW_SHADOW = 0x800u;
const OUTLINES_ALL = 0x1000u;

// The flags of an instance or a batch.
const RECEIVES = 1u;
const OUTLINED = 2u;

// Sums of light must stay finite in half precision.
const BRIGHTEST = 1000.0;

struct Surface {
    point: vec3f,
    // The one that is shaded by, and that of the plane that it is really in. Both face the eye.
    normal: vec3f,
    plane: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    openness: f32,
    flags: u32,
}

fn plane_of(point: vec3f) -> vec3f {
    let back = -sight(view, point);
    let normal = normalize_or(cross(normalize_or(dpdy(point), back), normalize_or(dpdx(point), back)), back);
    return faceForward(normal, -back, normal);
}

fn beside(plane: vec3f, normal: vec3f) -> vec3f {
    let unit = normalize_or(normal, plane);
    return faceForward(unit, -plane, unit);
}

// GGX, with Karis's fit for what the sky adds.
fn reflected(surface: Surface) -> vec3f {
    let to_eye = -sight(view, surface.point);
    let n = surface.normal;
    let nv = max(dot(n, to_eye), 1e-3);
    let diffuse = surface.color * (1.0 - surface.metallic);
    let mirror = mix(vec3f(0.04), surface.color, surface.metallic);
    let roughness = clamp(surface.roughness, 0.06, 1.0);
    let alpha = roughness * roughness;

    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let gloss = vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * nv)) * fit.x + fit.y) + fit.zw;
    let blur = 0.03 + alpha * 1.5;
    let mirrored = mix(lighting.ground, lighting.sky, smoothstep(-blur, blur, reflect(-to_eye, n).y));
    var sum = (diffuse * skylight(n) + mirrored * (mirror * gloss.x + gloss.y)) * surface.openness;
    var open = 1.0;
    for (var index = 0u; index < lighting.count; index++) {
        let light = lighting.lights[index];
        let own = beam(light, surface.point);
        let nl = saturate(dot(n, own.to_light));
        var reach = f32(nl > 0.0 && any(own.color > vec3f(0.0)));
        if has(SHADOWED) && reach > 0.0 && light.maps > 0u && (surface.flags & RECEIVES) != 0u {
            reach = unshadowed(light, surface.point, surface.plane, true);
        }
        open = min(open, select(1.0, reach, light.maps > 0u));
        let half = normalize_or(own.to_light + to_eye, n);
        let nh = dot(n, half);
        let peak = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
        let unmasked = 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);
        let fresnel = mix(mirror, vec3f(1.0), pow(saturate(1.0001 - dot(half, to_eye)), 5.0));
        sum += (diffuse + fresnel * (peak * peak * unmasked)) * own.color * (nl * reach);
    }
    return select(sum, vec3f(open), has(SHOW_SHADOW));
}

fn shown(surface: Surface, emission: vec3f) -> vec3f {
    if has(SHOW_DEPTH) {
        let share = (depth_of(view, surface.point) - view.span.x) / max(view.span.y - view.span.x, 1e-20);
        return to_linear(vec3f(1.0 - 0.85 * saturate(share)));
    } else if has(SHOW_NORMALS) {
        return to_linear(surface.normal * 0.5 + 0.5);
    } else if has(SHOW_FLAT) {
        let lamp = normalize(0.6 * view.up - 0.35 * view.right - view.ahead);
        return surface.color * (0.2 + 0.8 * saturate(dot(surface.plane, lamp)));
    }
    return min(reflected(surface) + select(emission, vec3f(0.0), has(SHOW_SHADOW)), vec3f(BRIGHTEST));
}

// What edges are found from.
fn packed_normal(normal: vec3f, flags: u32) -> vec4f {
    return vec4f(normal * 0.5 + 0.5, f32((flags & OUTLINED) != 0u || has(OUTLINES_ALL)));
}
