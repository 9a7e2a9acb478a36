/* Calls examples/classifier.json, compiled ahead of time. docs/ahead-of-time.md has the commands. */
#include "classifier.h"

#include <stdio.h>

int main(void) {
  const float points[3][2] = {{1, 2}, {3, 4}, {-1, 0.5f}};
  const float weights[2][2] = {{2, -1}, {0.5f, 1}};
  float scores[3][2];
  if (classifier_run(points[0], weights[0], scores[0]) != HLO_OK) {
    fprintf(stderr, "error: %s\n", classifier_error());
    return 1;
  }
  for (int point = 0; point < 3; ++point)
    printf("%g %g\n", scores[point][0], scores[point][1]);
  return 0;
}
