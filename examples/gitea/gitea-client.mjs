// The few calls that start-gitea.mjs makes to set Gitea up.
import { request } from "node:https";
import { text } from "node:stream/consumers";

/** `ca` is Gitea's self-signed certificate, which `fetch` cannot be told to trust. */
export function giteaClient(origin, ca, username, password) {
  const cookies = new Map();

  async function send(method, path, headers, body) {
    const answer = await new Promise((resolve, reject) => {
      request(origin + path, { method, ca, headers }, resolve)
        .on("error", reject)
        .end(body);
    });
    for (const cookie of answer.headers["set-cookie"] ?? []) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    if (answer.statusCode >= 400) throw new Error(`${path} answered ${answer.statusCode}`);
    return { location: answer.headers.location, body: await text(answer) };
  }

  async function api(path, data) {
    const authorization = `Basic ${btoa(`${username}:${password}`)}`;
    const headers = { authorization, "content-type": "application/json" };
    return JSON.parse((await send("POST", `/api/v1${path}`, headers, JSON.stringify(data))).body);
  }

  function browse(path, form) {
    const cookie = [...cookies.values()].join("; ");
    const headers = { cookie, "content-type": "application/x-www-form-urlencoded" };
    return send(form ? "POST" : "GET", path, headers, form && String(new URLSearchParams(form)));
  }

  /** Only Gitea's OAuth tokens expire, and those take a user's consent in the browser. */
  async function authorizeApp() {
    const redirect_uri = "https://app.invalid/";
    const app = { name: "short-lived", redirect_uris: [redirect_uri], confidential_client: true };
    const { client_id, client_secret } = await api("/user/applications/oauth2", app);
    const asked = { client_id, redirect_uri, response_type: "code", state: "probe" };
    await browse("/user/login", { user_name: username, password });
    const page = await browse(`/login/oauth/authorize?${new URLSearchParams(asked)}`);
    const [, _csrf] = page.body.match(/name="_csrf" value="(.*?)"/);
    const { location } = await browse("/login/oauth/grant", { ...asked, _csrf, granted: true });
    const code = new URL(location).searchParams.get("code");
    const grant = {
      grant_type: "authorization_code",
      code,
      redirect_uri,
      client_id,
      client_secret,
    };
    const { refresh_token } = JSON.parse((await browse("/login/oauth/access_token", grant)).body);
    return { client_id, client_secret, refresh_token };
  }

  return { api, browse, authorizeApp };
}
