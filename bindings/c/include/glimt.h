// Glimt: a real-time particle engine. This file is generated from the Rust source.
//
// Every call that can fail returns a GlimtStatus, and then leaves its results as they were. Handles are values. One that is
// all zero, or has outlived its object, gives GLIMT_STATUS_STALE_HANDLE. A world serves one thread at a time. Text is UTF-8.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call has ended. After any but the first, glimt_error_message() says why.
typedef enum GlimtStatus {
  // It has succeeded.
  GLIMT_STATUS_OK = 0,
  // A pointer that is needed is null, or a value is not allowed.
  GLIMT_STATUS_BAD_ARGUMENT = 1,
  // A handle is zero, or has outlived its object.
  GLIMT_STATUS_STALE_HANDLE = 2,
  // A file cannot be read.
  GLIMT_STATUS_UNREADABLE = 3,
  // An effect has a mistake, or does not have what is asked of it.
  GLIMT_STATUS_INVALID = 4,
  // The world is in another call, on another thread or round this callback.
  GLIMT_STATUS_BUSY = 5,
  // Glimt has failed. That world can now only be destroyed.
  GLIMT_STATUS_INTERNAL = 6,
} GlimtStatus;

// What can happen to a particle.
typedef enum GlimtEventKind {
  // It was born.
  GLIMT_EVENT_KIND_BIRTH,
  // It met an obstacle or a collider.
  GLIMT_EVENT_KIND_CONTACT,
  // It died.
  GLIMT_EVENT_KIND_DEATH,
} GlimtEventKind;

// The shapes of colliders, before their transforms.
typedef enum GlimtShape {
  // With a radius of 1.
  GLIMT_SHAPE_SPHERE,
  // From -1 to 1 on each axis.
  GLIMT_SHAPE_BOX,
  // With a radius of 1, from -1 to 1 along y.
  GLIMT_SHAPE_CYLINDER,
  // The endless plane y = 0.
  GLIMT_SHAPE_PLANE,
} GlimtShape;

// The content of a file that the host is reading.
typedef struct GlimtBytes GlimtBytes;

// Effects and their running instances. Worlds share nothing.
typedef struct GlimtWorld {
  uint64_t id;
} GlimtWorld;

// A shape that groups with a `colliders` modifier bounce off.
typedef struct GlimtCollider {
  struct GlimtWorld world;
  uint64_t id;
} GlimtCollider;

// Where particles are seen from.
typedef struct GlimtView {
  // The camera's place.
  double eye[3];
  // The way that it looks.
  float ahead[3];
  // What is at the top of its picture. All zero is +y.
  float up[3];
  // The width of a pixel at one metre, for groups that are sized in pixels. 0 counts as 0.001.
  float pixel;
  // What vertices are relative to. In a large world, take a point near the eye.
  double origin[3];
} GlimtView;

// One corner of a quad.
typedef struct GlimtVertex {
  // In metres.
  float position[3];
  // In the group's picture, from its top left.
  float uv[2];
  // Linear light that is multiplied by its opacity. It can be above 1.
  float color[4];
} GlimtVertex;

// An effect in a world.
typedef struct GlimtEffect {
  struct GlimtWorld world;
  uint64_t id;
} GlimtEffect;

// Quads that follow each other and have one picture and one blend.
typedef struct GlimtBatch {
  // Their effect.
  struct GlimtEffect effect;
  // The index of their group.
  uint32_t group;
  // The number of the first.
  size_t first_quad;
  // How many.
  size_t quad_count;
} GlimtBatch;

// All blended particles of a world. The arrays last until it is drawn again.
typedef struct GlimtDrawing {
  // Four for each quad, which make the triangles 0 1 2 and 2 1 3. Do not cull them.
  const struct GlimtVertex *vertices;
  // How many quads those are.
  size_t quad_count;
  // In the order in which to draw them.
  const struct GlimtBatch *batches;
  // How many.
  size_t batch_count;
} GlimtDrawing;

// A square picture. It lasts until the world is asked for another.
typedef struct GlimtPicture {
  // The pixels along each side.
  uint32_t side;
  // Four numbers for each, from the top left: linear light that is multiplied by its opacity.
  const float *pixels;
} GlimtPicture;

// A parameter or a field of an effect, which each instance can have a value of its own for. It lasts until the effect is reloaded.
typedef struct GlimtParameter {
  struct GlimtWorld world;
  uint64_t id;
} GlimtParameter;

// What a renderer needs to know of a group. The texts last until the effect is reloaded or removed.
typedef struct GlimtGroup {
  // It may be empty.
  const char *name;
  // Its texture, relative to the effect's file. If that is empty, glimt_group_picture() paints it.
  const char *texture;
  // Blend it with ONE, ONE. Otherwise with ONE, ONE_MINUS_SRC_ALPHA.
  bool is_additive;
  // It is spheres or meshes, which have no quads.
  bool is_solid;
  // The most particles of one instance.
  uint32_t capacity;
  // A particle's radius is this times its scale.
  float radius;
} GlimtGroup;

// The place of an instance. All zero is the origin, unturned and at its own size.
typedef struct GlimtPose {
  // In metres, with y up.
  double position[3];
  // A quaternion as x, y, z and w. All zero is no turn.
  float rotation[4];
  // Multiplies its lengths, speeds and forces. 0 counts as 1.
  float scale;
} GlimtPose;

// A running copy of an effect. Two are the same if their bytes are.
typedef struct GlimtInstance {
  struct GlimtWorld world;
  uint64_t id;
} GlimtInstance;

// How far an instance has come.
typedef struct GlimtProgress {
  // Its seconds.
  double time;
  // Its live particles, in all groups.
  size_t alive;
  // The births that have found their group full.
  uint64_t dropped;
  // It has no particles, and will get none by itself.
  bool is_finished;
} GlimtProgress;

// Some particles of a group, straight from the simulation's memory. A column that the group does not have is null.
typedef struct GlimtChunk {
  // How many each column has.
  size_t count;
  // x, y and z, relative to the origin.
  const float *position[3];
  // x, y and z.
  const float *velocity[3];
  // Seconds since birth.
  const float *age;
  // Multiplies the group's radius.
  const float *scale;
  // Their masses.
  const float *mass;
  // In radians.
  const float *angle;
  // The cell of the atlas.
  const float *frame;
  // Red and green, then blue and opacity, at 16 bits each from the low end, in the group's colour space.
  const uint32_t *color[2];
  // The low and the high 32 bits of their ids. Those that are null are 0.
  const uint32_t *id[2];
} GlimtChunk;

// All the particles of a group, in no particular order. They last until the next call that changes the world, or asks for others.
typedef struct GlimtParticles {
  // Their chunks.
  const struct GlimtChunk *chunks;
  // How many of those.
  size_t chunk_count;
  // What their positions are relative to.
  double origin[3];
} GlimtParticles;

// One of several jobs.
typedef void (*GlimtJob)(const void *context, uint32_t index);

// Calls `job(context, index)` once for each index below `count`, on any threads and in any order, and returns when all
// have. No job waits for another.
typedef void (*GlimtRunJobs)(void *user, uint32_t count, GlimtJob job, const void *context);

// Gives the content of a file to glimt_bytes_append(), and returns whether there is such a file. Paths have `/`.
typedef bool (*GlimtReadFile)(void *user, const char *path, struct GlimtBytes *bytes);

// How a world runs. All zero is the default.
typedef struct GlimtSettings {
  // Decides every random draw.
  uint64_t seed;
  // How many threads to work on. With 0, one for each core.
  uint32_t threads;
  // The host's job system. Without it, the world starts threads of its own when it first has enough work.
  GlimtRunJobs run_jobs;
  // Reads effects and all that they name. Without it, those are files on disk.
  GlimtReadFile read_file;
  // Given to both. They are called on the thread that has called Glimt, and must not throw.
  void *user;
} GlimtSettings;

// Something that happened in a group that lists its kind among its `events`.
typedef struct GlimtEvent {
  // What.
  enum GlimtEventKind kind;
  // The index of the particle's group.
  uint32_t group;
  // Its instance.
  struct GlimtInstance instance;
  // Its id.
  uint64_t particle;
  // In the instance's seconds.
  double time;
  // Where it was, or the point of the contact.
  double position[3];
  // Its velocity.
  float velocity[3];
  // Of a contact, the surface's normal.
  float normal[3];
  // Of a contact, how fast it came towards the surface.
  float speed;
} GlimtEvent;

// What has happened in the last advance or step. The arrays last until this is asked for again.
typedef struct GlimtNews {
  // What has happened to particles.
  const struct GlimtEvent *events;
  // How many.
  size_t event_count;
  // The instances that have finished.
  const struct GlimtInstance *finished;
  // How many.
  size_t finished_count;
} GlimtNews;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds a collider of a GlimtShape. `transform` is a 4x4 matrix, column after column.
enum GlimtStatus glimt_collider_add(struct GlimtWorld world,
                                    uint32_t shape,
                                    const double (*transform)[16],
                                    float restitution,
                                    float friction,
                                    struct GlimtCollider *result);

// Moves it during the next advance, sweeping particles along.
enum GlimtStatus glimt_collider_move(struct GlimtCollider collider, const double (*transform)[16]);

// Removes it.
enum GlimtStatus glimt_collider_remove(struct GlimtCollider collider);

// Turns sprites, points, lines, trails and ribbons into quads, sorted where their order matters, as they are between the last two steps.
enum GlimtStatus glimt_world_draw(struct GlimtWorld world,
                                  const struct GlimtView *view,
                                  struct GlimtDrawing *result);

// Paints the built-in picture of a group that has no texture.
enum GlimtStatus glimt_group_picture(struct GlimtEffect effect, uint32_t group, struct GlimtPicture *result);

// Reads a Glimt or SPARK effect, with the models and tables that it names.
enum GlimtStatus glimt_effect_load(struct GlimtWorld world, const char *path, struct GlimtEffect *result);

// The same from `count` bytes in memory. `path` is what errors call it, and where the names in it start from.
enum GlimtStatus glimt_effect_parse(struct GlimtWorld world,
                                    const char *path,
                                    const void *bytes,
                                    size_t count,
                                    struct GlimtEffect *result);

// Replaces an effect under its live particles. After a failure it runs on as it was.
enum GlimtStatus glimt_effect_reload(struct GlimtEffect effect, const char *path);

// Removes an effect and its instances.
enum GlimtStatus glimt_effect_remove(struct GlimtEffect effect);

// Finds one of an effect's `parameters` by its name, or else a field by its path, such as "groups/sparks/emitters/0/flow".
enum GlimtStatus glimt_effect_parameter(struct GlimtEffect effect,
                                        const char *name,
                                        struct GlimtParameter *result);

// How many groups an effect has.
enum GlimtStatus glimt_effect_group_count(struct GlimtEffect effect, uint32_t *result);

// Describes the group at an index.
enum GlimtStatus glimt_effect_group(struct GlimtEffect effect, uint32_t group, struct GlimtGroup *result);

// Adds `count` bytes to the content of a file. They are copied.
enum GlimtStatus glimt_bytes_append(struct GlimtBytes *bytes, const void *data, size_t count);

// Starts an instance. `pose` may be null.
enum GlimtStatus glimt_instance_spawn(struct GlimtEffect effect,
                                      const struct GlimtPose *pose,
                                      struct GlimtInstance *result);

// Starts one that removes itself when it has finished. `result` may be null too.
enum GlimtStatus glimt_instance_play(struct GlimtEffect effect,
                                     const struct GlimtPose *pose,
                                     struct GlimtInstance *result);

// Removes it at once.
enum GlimtStatus glimt_instance_remove(struct GlimtInstance instance);

// Stops its emitters.
enum GlimtStatus glimt_instance_stop(struct GlimtInstance instance);

// Stops its emitters, and removes it after its last particle.
enum GlimtStatus glimt_instance_drain(struct GlimtInstance instance);

// Moves it during the next advance, emitting along the way.
enum GlimtStatus glimt_instance_set_pose(struct GlimtInstance instance, const struct GlimtPose *pose);

// Moves it at once, without a streak.
enum GlimtStatus glimt_instance_teleport(struct GlimtInstance instance, const struct GlimtPose *pose);

// Gives a parameter `count` numbers: 1 for a number or a switch, 2 for a range, 3 for a vector and 4 for an sRGB colour.
enum GlimtStatus glimt_instance_set(struct GlimtInstance instance,
                                    struct GlimtParameter parameter,
                                    const float *values,
                                    size_t count);

// Has the emitter at a path, such as "groups/sparks/emitters/0", emit as if the instance were at `position`.
enum GlimtStatus glimt_instance_burst(struct GlimtInstance instance,
                                      const char *emitter,
                                      uint32_t count,
                                      const double (*position)[3]);

// Slows, pauses or hastens it.
enum GlimtStatus glimt_instance_set_time_scale(struct GlimtInstance instance, double scale);

// Takes it to a time, forwards or back, with the particles of a fresh run.
enum GlimtStatus glimt_instance_seek(struct GlimtInstance instance, double seconds);

// Tells how far it has come.
enum GlimtStatus glimt_instance_progress(struct GlimtInstance instance, struct GlimtProgress *result);

// Reads the particles of the group at an index, without copying them.
enum GlimtStatus glimt_instance_particles(struct GlimtInstance instance, uint32_t group, struct GlimtParticles *result);

// Adds `count` particles to a group. Each has three numbers in `positions`, and in `velocities` unless that is null.
enum GlimtStatus glimt_instance_add_particles(struct GlimtInstance instance,
                                              uint32_t group,
                                              const float *positions,
                                              const float *velocities,
                                              size_t count);

// Why the last call that failed on this thread did. It lasts until the next one does, and is never null.
const char *glimt_error_message(void);

// The version of the library, such as "0.1.0".
const char *glimt_version(void);

// Makes a world. `settings` may be null.
enum GlimtStatus glimt_world_create(const struct GlimtSettings *settings, struct GlimtWorld *result);

// Ends a world with all that is in it.
enum GlimtStatus glimt_world_destroy(struct GlimtWorld world);

// Lets some seconds pass, of which at most one counts. Effects take fixed steps, so the frame rate changes no result.
enum GlimtStatus glimt_world_advance(struct GlimtWorld world, double seconds);

// Takes exactly one step of every effect.
enum GlimtStatus glimt_world_step(struct GlimtWorld world);

// Says where the camera is, for levels of detail. With null there is none.
enum GlimtStatus glimt_world_set_viewer(struct GlimtWorld world, const double (*position)[3]);

// A digest of every particle, which is the same on every machine for the same seed and calls.
enum GlimtStatus glimt_world_state_hash(struct GlimtWorld world, uint64_t *result);

// Tells what has happened in the last advance or step.
enum GlimtStatus glimt_world_news(struct GlimtWorld world, struct GlimtNews *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
