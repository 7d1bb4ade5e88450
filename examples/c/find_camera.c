/* usage: find_camera SCENE
 *
 * Turns a scene's orbit camera away, and finds its way back by gradient descent on a loss of its own. It writes
 * start.png, found.png and found.json. */
#include <diffdvr.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 128
#define NUMBERS (SIDE * SIDE * 4)

static void check(diffdvr_status status) {
  if (status == DIFFDVR_OK) return;
  fprintf(stderr, "%s\n", diffdvr_message());
  exit((int)status);
}

int main(int argc, char** argv) {
  const char* set[] = {"render.width=128", "render.height=128", "render.step=0.5", "views=null"};
  const diffdvr_scene_options options = {
      .size = sizeof options, .path = argc > 1 ? argv[1] : NULL, .set = set, .set_count = 4};
  diffdvr_scene* scene = NULL;
  check(diffdvr_scene_open(&options, &scene));

  static float target[NUMBERS], pixels[NUMBERS], d_pixels[NUMBERS];
  float camera[7], d_camera[7];
  int64_t image_shape[] = {1, SIDE, SIDE, 4}, camera_shape[] = {1, 7};
  const diffdvr_array targets = diffdvr_floats(target, 4, image_shape), images = diffdvr_floats(pixels, 4, image_shape),
                      d_images = diffdvr_floats(d_pixels, 4, image_shape),
                      picture = diffdvr_floats(pixels, 3, image_shape + 1);
  const diffdvr_named_array values = {"camera", diffdvr_floats(camera, 2, camera_shape)},
                            gradient = {"camera", diffdvr_floats(d_camera, 2, camera_shape)};
  const diffdvr_call call = {.size = sizeof call, .parameters = &values, .parameter_count = 1};

  check(diffdvr_render(scene, NULL, &targets));
  check(diffdvr_parameter(scene, "camera", &values.array));
  const float yaw = camera[0], pitch = camera[1];
  camera[0] += 20;
  camera[1] -= 15;

  float degrees = 2; /* each step goes this far, against the sign of the gradient */
  for (int step = 0; step < 80; ++step) {
    check(diffdvr_render(scene, &call, &images));
    if (step == 0) check(diffdvr_write_image("start.png", &picture));
    for (int i = 0; i < NUMBERS; ++i) d_pixels[i] = 2 * (pixels[i] - target[i]); /* of the sum of squares */
    check(diffdvr_backward(scene, &call, &d_images, &images, &gradient, 1));
    for (int i = 0; i < 2; ++i) camera[i] -= d_camera[i] > 0 ? degrees : -degrees;
    degrees *= 0.94F;
  }
  printf("yaw is off by %.2f degrees, and pitch by %.2f\n", camera[0] - yaw, camera[1] - pitch);

  check(diffdvr_write_image("found.png", &picture));
  check(diffdvr_scene_save(scene, &call, "found.json", NULL, 0));
  diffdvr_scene_close(scene);
  return 0;
}
