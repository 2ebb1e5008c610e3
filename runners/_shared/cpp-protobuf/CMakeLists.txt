cmake_minimum_required(VERSION 3.19)
project(runner CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # They define macros such as `linux`, which schemas use as names.
add_compile_definitions(NDEBUG) # As in the library.
add_compile_options(-w -Wfatal-errors)

find_package(protobuf CONFIG QUIET)
if(NOT protobuf_FOUND) # Releases up to 3.21 come without a package configuration.
  find_package(Protobuf REQUIRED)
endif()

# All schemas share one build tree, so this target and its headers are compiled once.
add_library(main OBJECT main.cc)
target_link_libraries(main PUBLIC protobuf::libprotobuf)
target_precompile_headers(
  main PRIVATE
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/generated_message_tctable_impl.h>
  <google/protobuf/map_field.h>
  <google/protobuf/message.h>
  <google/protobuf/wire_format.h>
)

add_library(notation OBJECT notation.cc)
target_compile_options(notation PRIVATE -O2)

if(SCHEMA_DIR)
  file(GLOB_RECURSE generated "${SCHEMA_DIR}/generated/*.pb.cc")
  add_executable(runner "${SCHEMA_DIR}/glue.cc" ${generated})
  # Older releases make a string's accessors private if its ctype is one that they do not implement.
  set_source_files_properties("${SCHEMA_DIR}/glue.cc" PROPERTIES COMPILE_OPTIONS -fno-access-control)
  target_include_directories(runner PRIVATE "${SCHEMA_DIR}/generated")
  if(EXISTS "${SCHEMA_DIR}/definitions.txt")
    file(STRINGS "${SCHEMA_DIR}/definitions.txt" definitions)
    target_compile_definitions(runner PRIVATE ${definitions})
  endif()
  target_link_libraries(runner PRIVATE main notation)
  target_precompile_headers(runner REUSE_FROM main)
  set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SCHEMA_DIR}")
endif()
