// Starts Swagger UI, with the explorer's token if this tab has one.

import { savedToken } from "./token.js";

const ui = SwaggerUIBundle({
  url: "openapi.json",
  domNode: document.querySelector("main"),
  validatorUrl: null, // the default is a service of Swagger's
  syntaxHighlight: false, // it is slow on a long reply
  tryItOutEnabled: true,
  onComplete: () => savedToken() && ui.preauthorizeApiKey("HTTPBearer", savedToken()),
});
