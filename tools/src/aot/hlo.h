/* The types that all compiled programs share. */
#ifndef HLO_INTERFACE_VERSION
#define HLO_INTERFACE_VERSION 1

typedef enum hlo_status {
  HLO_OK = 0,
  /* A buffer is null, misaligned, too small or of the wrong shape, or an output overlaps another buffer. */
  HLO_INVALID_ARGUMENT = 1,
  /* This processor lacks an instruction that the code was compiled to use. */
  HLO_UNSUPPORTED_CPU = 2,
  HLO_OUT_OF_MEMORY = 3,
  /* An output of dynamic size does not fit its buffer. Every output's shape has been written. */
  HLO_OUTPUT_TOO_SMALL = 4,
  /* A check in the program is false. */
  HLO_CHECK_FAILED = 5,
  /* The program cannot run on these inputs, for example because their sizes disagree. */
  HLO_FAILED = 6
} hlo_status;

/* An input or an output. */
typedef struct hlo_spec {
  const char *name;
  /* The element type as MLIR spells it: "f32", "ui8", "complex<f64>". */
  const char *element;
  size_t element_bytes;
  size_t rank;
  /* -1 stands for a dynamic size. */
  const int64_t *shape;
} hlo_spec;

/* The caller's memory for a tensor, with its elements in row-major order. */
typedef struct hlo_buffer {
  void *data;
  /* How much memory there is at `data`. */
  size_t bytes;
  /* One size for each dimension: read for an input, written for an output. It may be null if no size is dynamic. */
  int64_t *shape;
} hlo_buffer;

typedef struct hlo_program {
  /* HLO_INTERFACE_VERSION */
  size_t version;
  const char *name;
  size_t input_count;
  const hlo_spec *inputs;
  size_t output_count;
  const hlo_spec *outputs;
  /* These three are the functions of the same names below. */
  hlo_status (*call)(const hlo_buffer *inputs, hlo_buffer *outputs);
  const char *(*error)(void);
  void (*set_threads)(size_t count);
} hlo_program;
#endif
