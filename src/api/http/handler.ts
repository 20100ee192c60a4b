/** From a request to a route's handler, and from whatever that returns or throws to a response. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline, Readable } from "node:stream";
import { sum } from "../../core/collections.ts";
import { asBigQueryError, type BigQueryError } from "../../core/errors.ts";
import { errorEntries } from "../../jobs/registry/job.ts";
import type { Access } from "../access.ts";
import { readText } from "./body.ts";
import { QueryString } from "./query-string.ts";
import { Reply, type Route, type Services } from "./route.ts";
import { Router } from "./router.ts";

const STATUS_NAMES: Readonly<Record<number, string>> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  409: "ALREADY_EXISTS",
  412: "FAILED_PRECONDITION",
  500: "INTERNAL",
};

export function requestHandler(
  routes: readonly Route[],
  services: Services,
  access: Access,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const router = new Router(routes);
  return async (request, response) => {
    const startedAt = performance.now();
    let routeId = "unknown";
    let reply: Reply;
    try {
      const { url = "/", headers } = request;
      access.checkSite(headers.host, headers.origin);
      const queryAt = url.includes("?") ? url.indexOf("?") : url.length;
      const override = request.method === "POST" && headers["x-http-method-override"];
      const method = String(override || request.method).toUpperCase();
      const { route, path } = router.match(method, url.slice(0, queryAt));
      routeId = route.id;
      if (!route.public) access.checkToken(headers.authorization);
      // Clients turn a GET whose URL is too long into a POST with the parameters as its body.
      const form = override && method === "GET" ? `&${await readText(request)}` : "";
      const query = new QueryString(url.slice(queryAt + 1) + form);
      const origin = `${headers["x-forwarded-proto"] === "https" ? "https" : "http"}://${headers.host}`;
      const answer = await route.handle({ ...services, request, path, query, origin });
      reply = answer instanceof Reply ? answer : new Reply(200, JSON.stringify(answer));
    } catch (error) {
      reply = errorReply(asBigQueryError(error));
    }
    send(response, reply);
    // A client that is still sending would never get to read the answer.
    if (!request.complete) request.unpipe().resume();
    services.metrics.countRequest(routeId, reply.status, performance.now() - startedAt);
  };
}

function errorReply(error: BigQueryError): Reply {
  const { status: code, message } = error;
  const errors = errorEntries(error).map((entry) => ({ ...entry, domain: "global" }));
  const body = { error: { code, message, errors, status: STATUS_NAMES[code] ?? "INVALID_ARGUMENT" } };
  return new Reply(code, JSON.stringify(body), code === 401 ? { "www-authenticate": "Bearer" } : {});
}

function send(response: ServerResponse, { status, body, headers, onSent }: Reply): void {
  if (body instanceof Readable) {
    // A failure cuts the connection, which is how the client learns of it.
    pipeline(body, response.writeHead(status, headers), () => {});
    return;
  }
  const length = typeof body === "string" ? Buffer.byteLength(body) : sum(body, (piece) => piece.length);
  response.writeHead(status, {
    ...(body && { "content-type": "application/json; charset=UTF-8" }),
    ...(status !== 204 && { "content-length": length }),
    "x-content-type-options": "nosniff",
    ...headers,
  });
  if (typeof body === "string") {
    response.end(body);
    return;
  }
  response.cork();
  for (const piece of body) response.write(piece);
  response.end(onSent);
}
