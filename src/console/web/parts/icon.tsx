const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z'

const PATHS = {
  overview: 'M4 20V11M10 20V4M16 20v-6M21 20H3',
  turns: 'M3 6h8M7 12h11M14 18h7',
  chats: 'M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4H9l-6 4V8a4 4 0 0 1 4-4z',
  tools: 'M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3',
  work: `${RING}M12 7v5l3 2`,
  approvals: 'M12 3 4 6v6c0 4 3 7.5 8 9 5-1.5 8-5 8-9V6zM9 12l2 2 4-4',
  panel: 'M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM4 10h16M10 10v10',
  auto: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  light:
    'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5',
  dark: 'M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  back: 'M14 6l-6 6 6 6',
  down: 'M7 10l5 5 5-5',
}

export type IconName = keyof typeof PATHS

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
)
