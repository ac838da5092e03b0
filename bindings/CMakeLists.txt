add_subdirectory(zmq)
add_subdirectory(client)
add_subdirectory(cli)
