#include "serve/serve.hpp"

#include <thread>

#include "io/modules/records.hpp"
#include "serve/routes.hpp"
#include "workflows/editing/editor.hpp"

namespace diffdvr {
namespace {

constexpr int usual_port = 8370;

int listen_on(HttpServer& server, const ServeOptions& options) {
  std::optional<int> port = server.start(options.host, options.port.value_or(usual_port));
  if (!port && !options.port) port = server.start(options.host, 0);
  if (port) return *port;
  if (options.port.value_or(0) == 0)
    throw InputError("--host: cannot listen on {}; expected a name or an address of this machine", options.host);
  throw MachineError("cannot listen on port {} of {}; if it is in use, --port 0 picks a free one", *options.port,
                     options.host);
}

std::string link_to(const std::string& host, int port, const Guard& guard) {
  const std::string name = is_wildcard(host)                     ? "127.0.0.1"
                           : host.find(':') == std::string::npos ? host
                                                                 : "[" + host + "]";
  return fmt::format("http://{}:{}{}", name, port, guard.prefix());
}

}  // namespace

Result run_serve(const Options& options, const Context& context) {
  const std::string& host = options.serve.host;
  if (host.empty()) throw InputError("--host is empty; expected a name or an address of this machine");
  const Module module = http_module();
  Editor editor(options, context);
  const Guard guard(host);
  Routes routes(editor, guard);
  const std::unique_ptr<HttpServer> server(DIFFDVR_FUNCTION(module, diffdvr_http_server)(&routes));
  const int port = listen_on(*server, options.serve);
  const std::string link = link_to(host, port, guard);

  if (is_loopback(host)) {
    context.log(Level::note, "From another machine, first run there: ssh -L {0}:localhost:{0} THIS_MACHINE", port);
  } else {
    context.log(Level::warning,
                "--host {}: other machines can reach the editor, and nothing is encrypted; whoever sees the link can "
                "read its files and change the scene. An SSH tunnel is safer",
                host);
  }
  context.log(Level::note, "Open this link in a browser; Ctrl-C ends the server{}",
              context.announce ? "" : ": " + link);
  if (context.announce) context.announce({{"url", link}});
  while (!context.cancellation.is_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return {{}, ExitStatus::stopped, "stopped by a signal"};
}

}  // namespace diffdvr
