// Every call of the C interface, from C++ and against the static library.
#include <glimt.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

static int failures = 0;

#define EXPECT(condition) \
    ((condition) ? 0 : (++failures, std::printf("line %d: %s (%s)\n", __LINE__, #condition, glimt_error_message())))
#define OK(call) EXPECT((call) == GLIMT_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == GLIMT_STATUS_##status && std::strstr(glimt_error_message(), words))

static bool is_near(double value, double expected) { return std::abs(value - expected) < 1e-3; }

static GlimtEffect parse(GlimtWorld world, const std::string &text) {
    GlimtEffect effect{};
    OK(glimt_effect_parse(world, "test.jsonc", text.data(), text.size(), &effect));
    return effect;
}

static const char *const DROPS = R"({ "parameters": { "pull": 10 }, "groups": [{
    "name": "drops", "lifetime": 2, "radius": 0.5, "color": "#ff000080", "events": ["contact"],
    "emitters": [{ "type": "static" }],
    "modifiers": [{ "type": "gravity", "acceleration": [0, "-pull", 0] }, { "type": "colliders" }],
    "renderer": { "intensity": 2, "sprite": "square" } }] })";

static void bad_handles_and_arguments_give_statuses() {
    GlimtWorld world, other;
    GlimtInstance instance, later;
    GlimtParameter pull;
    OK(glimt_world_create(nullptr, &world));
    OK(glimt_world_create(nullptr, &other));
    GlimtEffect effect = parse(world, DROPS);
    const float one = 1, nan = NAN;
    FAILS(glimt_world_step(GlimtWorld{}), STALE_HANDLE, "world");
    FAILS(glimt_instance_stop(GlimtInstance{world, 0}), STALE_HANDLE, "instance");
    FAILS(glimt_instance_spawn(effect, nullptr, nullptr), BAD_ARGUMENT, "null");
    FAILS(glimt_effect_load(world, nullptr, &effect), BAD_ARGUMENT, "`path` is null");
    FAILS(glimt_effect_load(world, "\xff", &effect), BAD_ARGUMENT, "UTF-8");
    FAILS(glimt_effect_load(world, "absent.jsonc", &effect), UNREADABLE, "absent.jsonc");
    FAILS(glimt_effect_parse(world, "a.jsonc", "{\n\"grups\": []}", 14, &effect), INVALID, "a.jsonc:2:1");
    FAILS(glimt_world_advance(world, NAN), BAD_ARGUMENT, "NaN");
    FAILS(glimt_effect_parameter(effect, "pul", &pull), INVALID, "pull");

    OK(glimt_instance_spawn(effect, nullptr, &instance));
    OK(glimt_effect_parameter(parse(other, DROPS), "pull", &pull));
    FAILS(glimt_instance_set(instance, pull, &one, 1), STALE_HANDLE, "parameter");
    OK(glimt_effect_parameter(effect, "pull", &pull));
    FAILS(glimt_instance_set(instance, pull, &nan, 1), INVALID, "NaN");
    FAILS(glimt_instance_add_particles(instance, 1, nullptr, nullptr, 0), BAD_ARGUMENT, "no group 1");
    FAILS(glimt_instance_add_particles(instance, 0, &one, nullptr, SIZE_MAX), BAD_ARGUMENT, "impossible");
    OK(glimt_instance_remove(instance));
    OK(glimt_instance_spawn(effect, nullptr, &later));
    FAILS(glimt_instance_remove(instance), STALE_HANDLE, "instance");
    OK(glimt_effect_remove(effect));
    FAILS(glimt_instance_drain(later), STALE_HANDLE, "instance");
    OK(glimt_world_destroy(world));
    FAILS(glimt_world_destroy(world), STALE_HANDLE, "world");
    FAILS(glimt_effect_remove(effect), STALE_HANDLE, "world");
    OK(glimt_world_destroy(other));
}

static void a_drop_falls_is_drawn_bounces_and_finishes() {
    GlimtWorld world;
    GlimtInstance instance;
    GlimtParameter pull;
    GlimtCollider floor;
    OK(glimt_world_create(nullptr, &world));
    const GlimtEffect effect = parse(world, DROPS);
    const GlimtPose pose{{1e7, 0, 0}, {}, 0};
    const double place[3] = {1e7, 0, 0}, lowered[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1e7, -4.5, 0, 1};
    const float four = 4;
    OK(glimt_instance_spawn(effect, &pose, &instance));
    OK(glimt_instance_teleport(instance, &pose));
    OK(glimt_instance_set_pose(instance, &pose));
    OK(glimt_world_set_viewer(world, &place));
    OK(glimt_effect_parameter(effect, "pull", &pull));
    OK(glimt_instance_set(instance, pull, &four, 1));
    OK(glimt_collider_add(world, GLIMT_SHAPE_PLANE, &lowered, 0.5f, 0, &floor));
    OK(glimt_collider_move(floor, &lowered));
    OK(glimt_instance_burst(instance, "groups/drops/emitters/0", 1, &place));
    OK(glimt_world_advance(world, 1));

    GlimtParticles particles;
    OK(glimt_instance_particles(instance, 0, &particles));
    const GlimtChunk chunk = particles.chunks[0];
    EXPECT(particles.chunk_count == 1 && chunk.count == 1 && !chunk.mass && chunk.color[0][0] == 0xffff);
    EXPECT(is_near(particles.origin[0] + chunk.position[0][0], 1e7) && is_near(particles.origin[1] + chunk.position[1][0], -2));
    EXPECT(is_near(chunk.velocity[1][0], -4) && is_near(chunk.age[0], 1));

    const GlimtView view{{1e7, 0, 9}, {0, 0, -1}, {}, 0, {1e7, 0, 0}};
    GlimtDrawing drawing;
    GlimtGroup group;
    GlimtPicture picture;
    uint32_t groups;
    OK(glimt_world_draw(world, &view, &drawing));
    OK(glimt_effect_group(drawing.batches[0].effect, drawing.batches[0].group, &group));
    OK(glimt_effect_group_count(effect, &groups));
    OK(glimt_group_picture(effect, 0, &picture));
    const GlimtVertex *corners = drawing.vertices;
    EXPECT(drawing.quad_count == 1 && is_near(corners[0].position[0], -0.5) && is_near(corners[3].position[1] - corners[0].position[1], 1));
    EXPECT(corners[0].uv[1] == 1 && corners[3].uv[0] == 1 && is_near(corners[0].color[0], 2 * 128 / 255.0));
    EXPECT(groups == 1 && group.name == std::string("drops") && group.is_additive && picture.pixels[4 * picture.side * picture.side - 1] == 1);

    GlimtNews news;
    OK(glimt_world_advance(world, 0.75));
    OK(glimt_world_news(world, &news));
    EXPECT(news.event_count == 1 && news.events[0].kind == GLIMT_EVENT_KIND_CONTACT && is_near(news.events[0].time, 1.5));
    EXPECT(is_near(news.events[0].speed, 6) && !std::memcmp(&news.events[0].instance, &instance, sizeof instance));
    OK(glimt_collider_remove(floor));
    FAILS(glimt_collider_remove(floor), STALE_HANDLE, "collider");
    OK(glimt_instance_set_time_scale(instance, 2));
    OK(glimt_instance_drain(instance));
    OK(glimt_world_advance(world, 0.25));
    OK(glimt_world_news(world, &news));
    EXPECT(news.finished_count == 1);
    OK(glimt_world_destroy(world));
}

struct Host {
    std::map<std::string, std::string> files;
    int batches = 0;
    GlimtWorld world{};
};

static bool read_file(void *user, const char *path, GlimtBytes *bytes) {
    Host &host = *static_cast<Host *>(user);
    FAILS(glimt_world_step(host.world), BUSY, "another call");
    const auto file = host.files.find(path);
    return file != host.files.end() && glimt_bytes_append(bytes, file->second.data(), file->second.size()) == GLIMT_STATUS_OK;
}

static void run_jobs(void *user, uint32_t count, GlimtJob job, const void *context) {
    static_cast<Host *>(user)->batches++;
    std::vector<std::jthread> threads;
    while (count--) {
        threads.emplace_back(job, context, count);
    }
}

static uint64_t hash_with(uint32_t threads) {
    Host host{{
        {"fx/dust.jsonc", R"({ "groups": [{ "capacity": 50000, "emitters": [{
            "type": "random", "bursts": [{ "count": 40000 }], "zone": { "type": "mesh", "file": "..\\models\\tile.obj" }, "surface": true }] }] })"},
        {"models/tile.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3"},
    }};
    const GlimtSettings settings{7, threads, run_jobs, read_file, &host};
    GlimtEffect effect;
    GlimtInstance instance;
    GlimtProgress progress;
    uint64_t hash = 0;
    const float positions[6] = {1, 2, 3, 4, 5, 6};
    OK(glimt_world_create(&settings, &host.world));
    FAILS(glimt_effect_load(host.world, "fx/other.jsonc", &effect), UNREADABLE, "the host has no such file");
    OK(glimt_effect_load(host.world, "fx/dust.jsonc", &effect));
    OK(glimt_instance_play(effect, nullptr, &instance));
    OK(glimt_instance_seek(instance, 0.05));
    OK(glimt_effect_reload(effect, "fx/dust.jsonc"));
    OK(glimt_instance_add_particles(instance, 0, positions, nullptr, 2));
    OK(glimt_world_step(host.world));
    OK(glimt_instance_progress(instance, &progress));
    OK(glimt_world_state_hash(host.world, &hash));
    EXPECT(progress.alive == 40002 && is_near(progress.time, 4 / 60.0) && (host.batches > 0) == (threads > 1));
    OK(glimt_world_destroy(host.world));
    return hash;
}

int main() {
    bad_handles_and_arguments_give_statuses();
    a_drop_falls_is_drawn_bounces_and_finishes();
    EXPECT(hash_with(1) == hash_with(3));
    EXPECT(std::strlen(glimt_version()) >= 5);
    return failures > 0;
}
