find_package(twohop REQUIRED)

# The old sources, built anew: they hold the API.
twohop_add_module(parcel PROTOS parcel.proto SOURCES parcel.c)

# The same sources as the first release built them, from its headers and from what its generator
# wrote: they hold the ABI. The messages are protobuf-c's, and so are not frozen.
twohop_add_messages(parcel_messages PROTOS parcel.proto)
add_library(frozen_parcel SHARED parcel.c 0.1.0/generated/parcel.hop.c)
add_executable(frozen-sender sender.c)
foreach(target frozen_parcel frozen-sender)
  target_include_directories(${target} BEFORE PRIVATE 0.1.0/include 0.1.0/generated)
  target_link_libraries(${target} PRIVATE parcel_messages)
endforeach()
target_link_libraries(frozen-sender PRIVATE twohop::client)
