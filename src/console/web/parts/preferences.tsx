import { language, theme, token } from '../state.ts'
import { t } from '../words.ts'
import { Icon } from './icon.tsx'

const NEXT_THEME = { auto: 'light', light: 'dark', dark: 'auto' } as const

export function Preferences() {
  const other = language.value === 'en' ? 'zh-CN' : 'en'
  const themeLabel = t('theme', t(`theme.${theme.value}`))
  return (
    <div class="preferences">
      <button type="button" lang={other} onClick={() => language.set(other)}>
        {t('otherLanguage')}
      </button>
      <button
        type="button"
        title={themeLabel}
        aria-label={themeLabel}
        onClick={() => theme.set(NEXT_THEME[theme.value])}
      >
        <Icon name={theme.value} />
      </button>
      {token.value && (
        <button type="button" title={t('signOut')} aria-label={t('signOut')} onClick={() => token.set('')}>
          <Icon name="leave" />
        </button>
      )}
    </div>
  )
}
