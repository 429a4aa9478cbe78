"""What the network fetchers share. Every request goes through `downloader`, a rendered page's own too."""
