#include "serve/routes.hpp"

#include <fmt/ranges.h>

#include "io/json/key_json.hpp"
#include "io/stream/file.hpp"
#include "render/parameters.hpp"
#include "serve/page_files.hpp"
#include "workflows/editing/editor.hpp"

namespace diffdvr {
namespace {

using keys::key;

/// With a charset, cpp-httplib leaves it as it is. To compress it would take longer than to send it.
HttpResponse json_response(const Json& json, int status = 200) {
  return {status, "application/json; charset=utf-8", json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

HttpResponse picture_response(const Bands& bands) {
  HttpResponse response{.type = "application/octet-stream"};
  std::vector<std::size_t> lengths;
  for (const std::string& band : bands) {
    response.body += band;
    lengths.push_back(band.size());
  }
  response.headers.emplace_back("X-Bands", fmt::format("{}", fmt::join(lengths, ",")));
  return response;
}

void read_keys(const Json& request, std::vector<keys::Key> wanted) {
  within("the request", [&] { keys::read({keys::Section{std::move(wanted)}}, request, {}); });
}

/// A body with a shot, and `more`.
Shot read_shot(std::string_view body, std::vector<keys::Key> more = {}) {
  Json request = parse_json(body, "the request");
  if (!request.contains("scene") || !request["scene"].is_object())
    throw InputError(R"(the request needs an object as its "scene")");
  Shot shot{std::move(request["scene"])};
  request.erase("scene");
  more.push_back(key("frame", shot.frame, keys::number({0, 1e9})));
  more.push_back(key("view", shot.view, keys::number({0, 1e9})));
  more.push_back(key("bin", shot.bin, keys::number({1, 32768})));
  read_keys(request, std::move(more));
  return shot;
}

HttpResponse get_about(Editor& editor, std::string_view /*body*/) { return json_response(editor.about()); }

HttpResponse get_scene(Editor& editor, std::string_view /*body*/) {
  const auto [scene, revision, changes] = editor.document().read();
  return json_response({{"scene", scene}, {"revision", revision}, {"changes", changes}});
}

HttpResponse get_status(Editor& editor, std::string_view /*body*/) {
  const std::shared_ptr<Job> job = editor.job();
  return json_response({{"revision", editor.document().revision()}, {"job", job ? job->status() : Json()}});
}

HttpResponse get_job_picture(Editor& editor, std::string_view /*body*/) {
  const std::shared_ptr<Job> job = editor.job();
  return picture_response(job ? job->picture() : Bands());
}

HttpResponse describe(Editor& editor, std::string_view body) { return json_response(editor.describe(read_shot(body))); }

HttpResponse frame(Editor& editor, std::string_view body) {
  std::string client;
  const Shot shot = read_shot(body, {key("client", client, keys::text)});
  return picture_response(editor.frame(shot, client));
}

HttpResponse export_image(Editor& editor, std::string_view body) {
  return {.type = "image/png", .body = editor.export_image(read_shot(body))};
}

HttpResponse save(Editor& editor, std::string_view body) {
  std::string revision;
  bool may_lose_comments = false;
  const Shot shot = read_shot(body, {key("revision", revision, keys::text).required(),
                                     key("may_lose_comments", may_lose_comments, keys::flag)});
  const SaveOutcome outcome = editor.save(shot, revision, may_lose_comments);
  const std::string name = editor.document().path().string();
  if (outcome.kind == SaveOutcome::Kind::saved) return json_response({{"revision", outcome.revision}});
  if (outcome.kind == SaveOutcome::Kind::changed_on_disk)
    return error_response(409, name + " has changed on disk, so it was not saved");
  return json_response({{"error", name + " would lose comments"}, {"lost_comments", outcome.lost_comments}}, 409);
}

HttpResponse store_image(Editor& editor, std::string_view body) { return json_response(editor.store_image(body)); }

HttpResponse start_job(Editor& editor, std::string_view body) {
  const std::vector<std::string> commands = job_commands();
  std::size_t command = 0;
  std::vector<std::string> unknowns;
  const Shot shot =
      read_shot(body, {key("command", command, keys::choice({commands.begin(), commands.end()})).required(),
                       key("wrt", unknowns, keys::list(keys::text, 0, all_parameters().size()))});
  Wrt wrt;
  for (const std::string& name : unknowns) wrt.insert(parameter_named(name).name);
  editor.start_job(commands[command], wrt, shot);
  return get_status(editor, {});
}

HttpResponse stop_job(Editor& editor, std::string_view /*body*/) {
  if (const std::shared_ptr<Job> job = editor.job()) job->stop();
  return get_status(editor, {});
}

HttpResponse end_job(Editor& editor, std::string_view body) {
  bool keeps_folder = false;
  read_keys(parse_json(body, "the request"), {key("keep", keeps_folder, keys::flag).required()});
  editor.end_job(keeps_folder);
  return get_status(editor, {});
}

struct Route {
  std::string_view method, name;
  HttpResponse (*answer)(Editor& editor, std::string_view body);
};

constexpr std::array routes{
    Route{"GET", "about", get_about},      Route{"GET", "scene", get_scene},
    Route{"GET", "status", get_status},    Route{"GET", "job/picture", get_job_picture},
    Route{"POST", "describe", describe},   Route{"POST", "frame", frame},
    Route{"POST", "export", export_image}, Route{"POST", "save", save},
    Route{"POST", "image", store_image},   Route{"POST", "job", start_job},
    Route{"POST", "job/stop", stop_job},   Route{"POST", "job/end", end_job},
};

HttpResponse page_file(std::string_view name) {
  const std::map<std::string, std::string> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "application/javascript"}, {".svg", "image/svg+xml"}};
  const auto file = std::ranges::find(page_files(), name.empty() ? "index.html" : name, &PageFile::name);
  if (file == page_files().end()) return error_response(404, "there is no such request");
  return {.type = types.at(ending_of(file->name)) + "; charset=utf-8",
          .body = {file->bytes.begin(), file->bytes.end()}};
}

HttpResponse route(Editor& editor, std::string_view method, std::string_view name, std::string_view body) {
  for (const Route& each : routes) {
    if (each.method == method && each.name == name) return each.answer(editor, body);
  }
  return method == "GET" ? page_file(name) : error_response(404, "there is no such request");
}

}  // namespace

HttpResponse Routes::answer(const HttpRequest& request) {
  HttpResponse response;
  const Result result = attempt([&] {
    response =
        route(editor_, request.method, std::string_view(request.path).substr(guard_.prefix().size()), request.body);
    return Result();
  });
  if (result.status == ExitStatus::stopped) response = error_response(409, "a newer frame was asked for");
  if (result.status == ExitStatus::bad_input) response = error_response(400, result.error);
  if (result.status == ExitStatus::machine_failed) response = error_response(500, result.error);
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  return response;
}

}  // namespace diffdvr
