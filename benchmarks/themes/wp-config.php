<?php
$site = json_decode(file_get_contents(__DIR__ . '/../site.json'));
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/db.sock');
const DB_NAME = 'test', DB_USER = 'root', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4', DISABLE_WP_CRON = true;
$table_prefix = 'wp_';
$_SERVER['HTTPS'] = 'on';
// No update checks, pings or mail: nothing leaves the machine.
$wp_filter['pre_http_request'][10][] = ['function' => fn() => new WP_Error('offline'), 'accepted_args' => 0];
$wp_filter['pre_wp_mail'][10][] = ['function' => fn() => false, 'accepted_args' => 0];
require_once ABSPATH . 'wp-settings.php';
