const url = location.origin + location.pathname;

function credentials() {
  const key = document.getElementById("key").value.trim();
  return key ? { Authorization: `Bearer ${key}` } : {};
}

const fetcher = GraphiQL.createFetcher({
  url,
  fetch: (target, request) =>
    fetch(target, { ...request, headers: { ...credentials(), ...request.headers } }),
  enableIncrementalDelivery: false,
  wsClient: graphqlWs.createClient({
    url: url.replace(/^http/, "ws"),
    connectionParams: credentials,
  }),
});
const examples = await fetch("graphiql/examples.graphql");

ReactDOM.render(
  React.createElement(GraphiQL, { fetcher, defaultQuery: await examples.text() }),
  document.getElementById("editor"),
);
