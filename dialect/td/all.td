// Every declaration.

include "base.td"
include "attributes.td"

def : Family<"elementwise">;
include "elementwise.td"
def : Family<"shape">;
include "shape.td"
def : Family<"indexing">;
include "indexing.td"
def : Family<"reduction">;
include "reduction.td"
def : Family<"contraction">;
include "contraction.td"
def : Family<"linear_algebra">;
include "linear_algebra.td"
def : Family<"control_flow">;
include "control_flow.td"
def : Family<"random">;
include "random.td"
def : Family<"collective">;
include "collective.td"
def : Family<"quantized">;
include "quantized.td"
def : Family<"chlo">;
include "chlo.td"
def : Family<"check">;
include "check.td"
def : Family<"sdy">;
include "sdy.td"
