/* Runs the static program `model` on .npy files: its inputs, then files of its outputs' types, which it overwrites. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **paths) {
  size_t inputs = model_program.input_count, all = inputs + model_program.output_count;
  hlo_buffer *buffers = calloc(all + 1, sizeof *buffers);
  FILE **files = calloc(all + 1, sizeof *files);
  if ((size_t)count != 1 + all)
    return 64;
  for (size_t at = 0; at < all; ++at) {
    const hlo_spec *spec = at < inputs ? &model_program.inputs[at] : &model_program.outputs[at - inputs];
    size_t bytes = spec->element_bytes;
    for (size_t axis = 0; axis < spec->rank; ++axis)
      bytes *= (size_t)spec->shape[axis];
    buffers[at] = (hlo_buffer){calloc(bytes + 1, 1), bytes, NULL};
    files[at] = fopen(paths[1 + at], "r+b");
    if (!files[at] || fseek(files[at], -(long)bytes, SEEK_END))
      return 65;
    if (at < inputs && fread(buffers[at].data, 1, bytes, files[at]) != bytes)
      return 66;
  }
  hlo_status status = model_call(buffers, buffers + inputs);
  if (status)
    fprintf(stderr, "%s\n", model_error());
  for (size_t at = inputs; at < all && !status; ++at)
    fwrite(buffers[at].data, 1, buffers[at].bytes, files[at]);
  return status;
}
