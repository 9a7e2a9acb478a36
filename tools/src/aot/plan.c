/* The types of the tables that describe a program. They mirror `Plan` in runtime/src/compiled. */

#define EXPORT __attribute__((visibility("default")))
#define NO_PORT SIZE_MAX

/* Where an entry of the frame's table of buffers comes from: the caller's input or output, or a constant. */
typedef struct {
  size_t port;
  const char *constant;
  /* The shape of an output that the code writes in place. Null if it hands a copy over instead. */
  const int64_t *shape;
} slot;

/* A dynamic size: that of an input's dimension, up to `limit`; without a port, `limit` itself. */
typedef struct {
  size_t port, axis;
  int64_t limit;
} size_source;

typedef struct {
  size_t element, element_bytes, rank;
} operand_type;

/* `Setting` in runtime/archive. */
typedef struct {
  const char *key;
  char kind;
  int64_t integer;
  double real;
  const char *text;
} setting;

/* A program links only the one that it names, since the factorisations take megabytes. */
struct services;
typedef void *opener(const struct services *, const char *target, const setting *, size_t count);
opener hlo_kernel_open, hlo_kernel_open_lapack;

typedef struct {
  enum { KERNEL, COPY, RESERVE, OUTPUT, FAIL } action;
  const char *location;
  size_t input_count, output_count;
  const operand_type *types;
  /* The target of a kernel, or the message of a failure. */
  const char *text;
  /* The number of a kernel's settings, or the port of an output. */
  size_t number;
  const setting *settings;
  opener *open;
  /* The offsets and then the sizes of the box that a copy need not write. */
  const int64_t *hole;
} site;

static _Thread_local char message[1024];

__attribute__((format(printf, 2, 3))) static hlo_status fail(hlo_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return status;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }
