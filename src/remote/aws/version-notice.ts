// The SDK is bundled, so its notice about the Node version that later releases need is of no use to anyone.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
