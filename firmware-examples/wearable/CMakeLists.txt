# docs/sensors.md goes through this example.

cmake_minimum_required(VERSION 3.15)
project(wearable C CXX)
set(CMAKE_CXX_STANDARD 11)

add_subdirectory(model)  # written by `graphcam embed --format cmake`

if(CMAKE_CROSSCOMPILING)
  add_subdirectory(../board board)
  add_executable(wearable.elf main.cpp gestures.cpp)
  target_link_libraries(wearable.elf PRIVATE graphcam::model board)
else()
  add_executable(gestures_test gestures_test.cpp gestures.cpp)
  target_link_libraries(gestures_test PRIVATE graphcam::model)
endif()
