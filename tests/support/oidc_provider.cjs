// npm's oidc-provider on loopback, with a login page that loads nothing. Any name signs in, as that e-mail address.
// It prints its issuer, then reads the redirect URI to allow from stdin, and prints "ready".
const { generateKeyPairSync, sign } = require("node:crypto");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { createInterface } = require("node:readline");
const { text } = require("node:stream/consumers");

const { Provider } = require("oidc-provider");

const [clientId, clientSecret] = process.argv.slice(2);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const LOGIN_PAGE = `<!doctype html><link rel="icon" href="data:,">
<form method="post"><label>E-mail <input name="login"></label><button>Sign in</button></form>`;

async function logIn(provider, request, response) {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end(LOGIN_PAGE);
  }
  const accountId = new URLSearchParams(await text(request)).get("login");
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope("openid email profile groups");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

// For the person named "misaddressed", the ID token is signed as usual but is for another app.
async function misaddress(context, next) {
  await next();
  if (!context.body?.id_token) return;
  const [header, payload] = context.body.id_token.split(".");
  const claims = JSON.parse(Buffer.from(payload, "base64url"));
  if (!claims.sub.startsWith("misaddressed@")) return;
  const signed = `${header}.${Buffer.from(JSON.stringify({ ...claims, aud: "another-app" })).toString("base64url")}`;
  context.body.id_token = `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

async function main() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  // By another name than searchport's, so that the browser treats the two as different sites.
  const issuer = `http://localhost:${server.address().port}`;
  console.log(issuer);
  const [redirectUri] = await once(createInterface({ input: process.stdin }), "line");

  const provider = new Provider(issuer, {
    clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["only-for-tests"] },
    claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    renderError: (context, error) => (context.body = error),
    findAccount: (context, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: id, email_verified: true, groups: id.startsWith("guest@") ? ["Research"] : [] }),
    }),
  });
  provider.use(misaddress);
  const serve = provider.callback();
  server.on("request", (request, response) =>
    request.url.startsWith("/interaction/") ? logIn(provider, request, response) : serve(request, response),
  );
  console.log("ready");
}

main();
