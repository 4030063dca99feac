# The SDK's WebAssembly module. It is a project of its own, as it needs another compiler than the
# rest; ../build.mjs runs it.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
project(voxsync-wasm LANGUAGES C)

option(VOXSYNC_WERROR "Treat warnings as errors" OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
get_filename_component(root ${PROJECT_SOURCE_DIR}/../../.. ABSOLUTE)

file(GLOB sources CONFIGURE_DEPENDS *.c ${root}/doc/*.c ${root}/sync/replica/*.c)
add_executable(voxsync.wasm ${sources})
target_include_directories(voxsync.wasm PRIVATE ${root})
target_compile_definitions(voxsync.wasm PRIVATE _GNU_SOURCE NDEBUG XXH_INLINE_ALL HASH_NONFATAL_OOM=1)
target_compile_options(voxsync.wasm PRIVATE
  -O2 -msimd128 -mbulk-memory -msign-ext -mnontrapping-fptoint
  -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wconversion -Wstrict-prototypes
  $<$<BOOL:${VOXSYNC_WERROR}>:-Werror>)

# What runs once for a command or a connection, and not for each cell, is compiled for size.
set(seldom cmd_entries.c cmd_layer.c cmd_move.c cmd_templates.c describe.c lists.c protections.c)
list(TRANSFORM seldom PREPEND ${root}/doc/)
set_source_files_properties(${seldom} job.c ${root}/sync/replica/mirror_state.c
  PROPERTIES COMPILE_OPTIONS -Oz)

# Libraries that are headers alone come from this machine, but only after wasi-libc's own headers.
# ../licenses.mjs must name each.
foreach(header msgpack.h xxhash.h uthash.h stb/stb_image.h)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_path(${name}_folder ${header} PATHS /usr/local/include /usr/include REQUIRED)
  target_compile_options(voxsync.wasm PRIVATE -idirafter${${name}_folder})
endforeach()

# With the stack first, an overflow traps. Under 2 GiB, no address is negative in JavaScript.
target_link_options(voxsync.wasm PRIVATE -mexec-model=reactor
  LINKER:--strip-all,--stack-first,-z,stack-size=1048576,--max-memory=2147418112)
