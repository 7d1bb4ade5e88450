#include "serve/http_module.hpp"

#include <httplib.h>

#include <algorithm>
#include <future>
#include <semaphore>
#include <utility>

namespace diffdvr {
namespace {

/// The library's own pool would accept connections without end, and queue them.
class BoundedPool final : public httplib::TaskQueue {
 public:
  using Accepted = decltype(std::declval<TaskQueue>().enqueue({}));  // void, or in later versions bool

  Accepted enqueue(std::function<void()> connection) override {
    free_.acquire();
    return pool_.enqueue([this, connection = std::move(connection)] {
      connection();
      free_.release();
    });
  }

  void shutdown() override { pool_.shutdown(); }

 private:
  std::counting_semaphore<> free_{HttpServer::max_connections};
  httplib::ThreadPool pool_{HttpServer::max_connections};
};

HttpRequest ours(const httplib::Request& request) {
  HttpRequest found{request.method, request.path, {}, request.body};
  for (const auto& [name, value] : request.headers) {
    std::string small = name;
    std::ranges::transform(name, small.begin(), [](unsigned char letter) { return std::tolower(letter); });
    found.headers.emplace(small, value);
  }
  return found;
}

void hand_over(HttpResponse from, httplib::Response& to) {
  to.status = from.status;
  to.body = std::move(from.body);
  to.set_header("Content-Type", from.type);
  for (const auto& [name, value] : from.headers) to.set_header(name, value);
}

class Server final : public HttpServer {
 public:
  explicit Server(HttpHandler& handler) {
    using Routing = httplib::Server::HandlerResponse;
    server_.new_task_queue = [] { return new BoundedPool(); };
    server_.set_tcp_nodelay(true);
    server_.set_keep_alive_max_count(std::numeric_limits<int>::max());
    server_.set_keep_alive_timeout(max_idle_seconds);
    server_.set_read_timeout(max_idle_seconds);
    server_.set_write_timeout(max_idle_seconds);
    // The default, SO_REUSEPORT, would let a second server share the port, and take half its requests.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, reinterpret_cast<const char*>(&yes), sizeof(yes));
    });
    server_.set_pre_routing_handler([&handler](const httplib::Request& request, httplib::Response& response) {
      // Nothing is served in parts, and older versions end the process on a range that lies beyond the body.
      const_cast<httplib::Request&>(request).ranges.clear();
      std::optional<HttpResponse> refusal = handler.refusal(ours(request));
      if (refusal) hand_over(std::move(*refusal), response);
      return refusal ? Routing::Handled : Routing::Unhandled;
    });
    const auto answer = [&handler](const httplib::Request& request, httplib::Response& response) {
      hand_over(handler.answer(ours(request)), response);
    };
    server_.Get(".*", answer).Post(".*", answer);
  }

  ~Server() override {
    // It does nothing until the thread has begun to listen.
    while (listening_.valid() && listening_.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
      if (server_.is_running() && !std::exchange(is_stopping_, true)) server_.stop();
    }
  }

  std::optional<int> start(const std::string& host, int port) override {
    const int bound = port == 0 ? server_.bind_to_any_port(host) : server_.bind_to_port(host, port) ? port : -1;
    if (bound < 0) return std::nullopt;
    listening_ = std::async(std::launch::async, [this] { server_.listen_after_bind(); });
    return bound;
  }

 private:
  httplib::Server server_;
  std::future<void> listening_;
  bool is_stopping_ = false;
};

}  // namespace
}  // namespace diffdvr

diffdvr::HttpServer* diffdvr_http_server(diffdvr::HttpHandler* handler) { return new diffdvr::Server(*handler); }
