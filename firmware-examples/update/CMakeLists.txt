# docs/updates.md goes through this example. It builds for the workstation, and for the board.

cmake_minimum_required(VERSION 3.15)
project(update C)

add_subdirectory(model)  # written by `graphcam embed --format cmake`
add_executable(update main.c slots.c flash.c)
target_link_libraries(update PRIVATE graphcam::model)
if(CMAKE_CROSSCOMPILING)
  add_subdirectory(../board board)
  target_link_libraries(update PRIVATE board)
endif()
