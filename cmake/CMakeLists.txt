cmake_minimum_required(VERSION 3.20)
project(hlo_bridge CXX)

# mlir-sys links the MLIR and LLVM libraries, so only their headers are needed here.
set(LLVM_INCLUDE_DIR "" CACHE PATH "The folder that holds llvm/ and mlir/")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

file(GLOB SOURCES CONFIGURE_DEPENDS cpp/*.cpp)
add_library(hlo_bridge STATIC ${SOURCES})
target_include_directories(hlo_bridge SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
target_compile_features(hlo_bridge PRIVATE cxx_std_17)
target_compile_options(hlo_bridge PRIVATE -fno-exceptions)
install(TARGETS hlo_bridge ARCHIVE DESTINATION lib)
