// Records what lantern asks of c10d's TCPStore. Nothing here depends on libtorch's string ABI.
#pragma once

#include <vector>

struct StoreRequest {
  bool is_server;
  bool uses_libuv;
};

std::vector<StoreRequest>& store_requests();
