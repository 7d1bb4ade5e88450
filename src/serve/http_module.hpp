// The interface of the module that speaks HTTP. cpp-httplib brings OpenSSL, which no other command should have to load.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace diffdvr {

struct HttpRequest {
  std::string method, path;
  std::multimap<std::string, std::string> headers;  ///< by their names in lower case
  std::string_view body;
};

struct HttpResponse {
  int status = 200;
  std::string type, body;
  std::vector<std::pair<std::string, std::string>> headers;
};

/// Several threads call it at once. It lets no exception out.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  /// Sees each request before its body is read.
  virtual std::optional<HttpResponse> refusal(const HttpRequest& request) = 0;
  virtual HttpResponse answer(const HttpRequest& request) = 0;
};

class HttpServer {
 public:
  /// Further ones wait until one of these closes.
  static constexpr int max_connections = 32;
  static constexpr int max_idle_seconds = 5;

  /// Stops it.
  virtual ~HttpServer() = default;

  /// Serves on threads of its own. Port 0 is any free one. Returns the port, or nothing if it cannot be had.
  virtual std::optional<int> start(const std::string& host, int port) = 0;
};

}  // namespace diffdvr

/// The caller owns the result.
extern "C" diffdvr::HttpServer* diffdvr_http_server(diffdvr::HttpHandler* handler);
