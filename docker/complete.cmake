# Runs before anything is installed. CMake alone makes neither the web files nor the manuals.
foreach(file voxsync/web/index.html voxsync/web/LICENSES.txt voxsync/web/sdk/voxsync.wasm man/man8/voxsyncd.8)
  if(NOT EXISTS "${share}/${file}")
    message(FATAL_ERROR "${share}/${file} is missing. `./dev build` makes the editor, the SDK and the "
      "manuals. To do without them, install with --component programs or --component library.")
  endif()
endforeach()
