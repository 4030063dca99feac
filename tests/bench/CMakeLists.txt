add_executable(voxsync-load
  load/edit.c
  load/hocuspocus.c
  load/main.c
  load/meter.c
  load/nats.c
  load/outbox.c
  load/peer.c
  load/plan.c
  load/swarm.c
  load/voxsync.c
  load/websocket.c
  load/yjs.c)
target_link_libraries(voxsync-load PRIVATE PkgConfig::msgpack PkgConfig::jansson)

add_executable(voxsync-replicas replicas.c)
target_link_libraries(voxsync-replicas PRIVATE libvoxsync PkgConfig::jansson)

add_library(slow_sync MODULE slow_sync.c)
target_link_libraries(slow_sync PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(slow_sync PROPERTIES C_VISIBILITY_PRESET default)

add_executable(voxsync-mesh-bench mesh.c)
target_link_libraries(voxsync-mesh-bench PRIVATE vx_doc m)

file(GLOB sources CONFIGURE_DEPENDS commands/*.c)
add_executable(voxsync-commands ${sources})
target_link_libraries(voxsync-commands PRIVATE vx_sync vx_storage)
