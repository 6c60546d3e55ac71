/** @type {import('next').NextConfig} */
export default {
  turbopack: { root: import.meta.dirname },
  experimental: { turbopackFileSystemCacheForBuild: false },
  // It loads native code.
  serverExternalPackages: ['ssh2'],
  poweredByHeader: false,
  // Titles are sent with the page rather than streamed, or a refresh would leave it untitled for a moment.
  htmlLimitedBots: /.*/,
  // `npm test` checks the types, so a first start need not wait for that.
  typescript: { ignoreBuildErrors: true },
};
