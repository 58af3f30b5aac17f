// A real OpenID Connect provider, npm's oidc-provider, with a sign-in form that asks no password.
// Its argument is a JSON file, which is read again for each request.

import { createPrivateKey, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const settings = () => JSON.parse(readFileSync(process.argv[2], "utf8"));
const { issuer, clients, keys } = settings();
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

const provider = new Provider(issuer, {
  clients,
  jwks: { keys },
  cookies: { keys: ["for tests"] },
  claims: { email: ["email", "email_verified"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...settings().accounts[sub] }) }),
  renderError: (context, error) => {
    context.body = error;
  },
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
    },
  },
});

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) return next();
  if (context.method === "GET") {
    context.type = "html";
    context.body = '<form method="post"><label>Account <input name="account"></label></form>';
    return;
  }
  const accountId = new URLSearchParams(await text(context.req)).get("account");
  const { params } = await provider.interactionDetails(context.req, context.res);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.status = 303;
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});

// A provider makes no wrong ID token by itself, so its claims are changed and signed again.
provider.use(async (context, next) => {
  await next();
  if (!context.body?.id_token || !settings().idTokenClaims) return;
  const [header, payload] = context.body.id_token.split(".");
  const claims = { ...JSON.parse(Buffer.from(payload, "base64url")), ...settings().idTokenClaims };
  const signed = `${header}.${encoded(claims)}`;
  const key = createPrivateKey({ key: keys[0], format: "jwk" });
  context.body.id_token = `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
});

provider.listen(new URL(issuer).port, "127.0.0.1", () => console.log("listening"));
